// A call to the math library stays behind its `if`, in lanes too.

// RUN: clang %{expect}
// RUN: rm -rf %t.temps
// RUN: kfe-cc -O2 %{flags} %s -lm -o %t -mllvm -kfe-save-temps=%t.temps
// RUN: FileCheck %s < %t.temps/chosen-math.cl
// RUN: %{check}

#include "guarded.h"
#include <math.h>

// CHECK-LABEL: kernel void one_call
// CHECK: if (any_of
// CHECK-NEXT: sin(
NOINLINE static void one_call(int n) {
  INEXACT(x, n);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    x[i] = x[i] < 0.01f ? sinf(x[i] - 5) : x[i];
  for (int i = 0; i < n; i++)
    x[i] = roundf(x[i] * 16);
  SHOW(x);
}

// CHECK-LABEL: kernel void nested
// CHECK: if ({{!?}}any_of16
// CHECK: erf(
// CHECK: if (any_of16
// CHECK-NEXT: cbrt(
NOINLINE static void nested(int n) {
  INEXACT(x, n);
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float v = x[i];
    x[i] = v > 0.1f ? v : v > 0.05f ? cbrtf(v) + 1 : erff(v);
  }
  for (int i = 0; i < n; i++)
    x[i] = roundf(x[i] * 64);
  SHOW(x);
}

// The driver's function is only for what the series cannot do.
// CHECK-LABEL: kernel void power
// CHECK-NOT: pow(
// CHECK: if ({{!?}}any_of16
// CHECK: pow(
NOINLINE static void power(int n) {
  INEXACT(x, n);
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    x[i] = powf(x[i], 2.2f);
  for (int i = 0; i < n; i++)
    x[i] = roundf(x[i] * 16);
  SHOW(x);
}

int main(void) {
  one_call(1003);
  nested(1003);
  power(1003);
}
