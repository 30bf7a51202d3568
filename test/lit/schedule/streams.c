// Launches that outgrow the caches, with outputs that are aligned, are not, and
// are inputs too.

// RUN: clang %{expect}
// RUN: rm -rf %t.temps && mkdir %t.temps
// RUN: kfe-cc -O2 %{flags} %s -o %t -mllvm -kfe-save-temps=%t.temps
// RUN: FileCheck %s < %t.temps/streams.cl
// RUN: %{cpu} %t %{same}

#include "guarded.h"

// CHECK-LABEL: kernel void triad_{{[0-9]+}}(
// CHECK: > KFE_CACHE_BYTES()
// CHECK-COUNT-4: KFE_STREAM(*(global double2
NOINLINE static void triad(long n, double *out, const double *a, double *b) {
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    out[i] = a[i] + 3 * b[i];
}

// CHECK-LABEL: kernel void narrow_{{[0-9]+}}(
// CHECK: KFE_STREAM(*(global {{u?}}short8
NOINLINE static void narrow(long n, short *out, const double *in) {
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    out[i] = (long)in[i] & 0x7fff;
}

// CHECK-LABEL: kernel void transpose_{{[0-9]+}}(
// CHECK-COUNT-8: KFE_STREAM(*(global double8
NOINLINE static void transpose(long m, long n, double *out, const double *in) {
#pragma kfe parallel collapse(2)
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      out[j * m + i] = in[i * n + j];
}

int main(void) {
  const long n = 12 << 20;
  RANDOM(double, a, n, 1000, 1);
  RANDOM(double, b, n, 1000, 1);
  RANDOM(double, c, n, 1000, 1);
  RANDOM(short, digits, n, 1000, 1);
  triad(n - 5, c + 2, a + 1, b);
  triad(n - 5, b + 1, c, a + 3);
  triad(n, a, a, b);
  narrow(n - 11, digits + 8, a);
  transpose(3000, 4001, b, a);
  transpose(3001, 4000, a, b);
  SHOW(a);
  SHOW(digits);
}
