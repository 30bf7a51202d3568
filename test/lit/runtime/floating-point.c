// A loop follows the host's floating-point environment, or runs on the host.
//
// RUN: clang -w -O2 %s -lm -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-cc -O2 %s -lm -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=kfe: < %t.err
// RUN: %{profile} '[(l["device_runs"], l["host_runs"]) for l in loops] == [(3, 3), (6, 0)]'
// CHECK: kfe: warning: {{.*}} changed the rounding mode or enabled floating-point traps
//
// Such a program starts with subnormal numbers flushed.
// RUN: kfe-cc -O2 -ffast-math -DFAST %s -lm -o %t && %{shared} %t

#define _GNU_SOURCE
#include <fenv.h>
#include <pmmintrin.h>
#include <stdio.h>

enum { N = 4096 };
static union {
  float real[N];
  unsigned bits[N];
} in, out;

__attribute__((noinline)) static void report(const char *mode) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    out.real[i] = in.real[i] * 1.1e-3f;
  unsigned hash = 0;
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    hash += out.bits[i] * (2 * i + 1);
  printf("%s %x\n", mode, hash);
}

int main(void) {
  for (int i = 0; i < N; i++)
    in.bits[i] = 0x00400123u + i * 70001u;
  report("default");
#ifndef FAST
  fesetround(FE_UPWARD);
  report("upward");
  fesetround(FE_TONEAREST);

  feenableexcept(FE_INVALID);
  report("trapping");
  fedisableexcept(FE_INVALID);

  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  report("results flushed");
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
  report("all flushed");
  fesetenv(FE_DFL_ENV);
  report("default again");
#endif
}
