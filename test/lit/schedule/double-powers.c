// The CPU shape's own pow is within an ulp, and exact where it can be.

// REQUIRES: double
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t | FileCheck %s --check-prefix=RESULT
// RESULT: 0 inaccurate, 0 inexact

#include "guarded.h"
#include <math.h>

enum { N = 100003, EXACT = 2000 };
static double x[N], y[N], power[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = ldexp(1 + randomBelow(1 << 30) / 0x1.00001p30, i % 180 - 90);
    y[i] = (randomBelow(20001) - 10000.0) / 999;
  }
  for (int i = 0; i < EXACT; i++)
    x[i] = 1 + i / 6, y[i] = i % 6;
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 8 lanes
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    power[i] = pow(x[i], y[i]);

  int inaccurate = 0, inexact = 0;
  for (int i = 0; i < N; i++) {
    long double wanted = powl(x[i], y[i]);
    inaccurate += !(fabsl(power[i] / wanted - 1) < 0x1p-52);
    inexact += i < EXACT && power[i] != wanted;
  }
  printf("%d inaccurate, %d inexact\n", inaccurate, inexact);
}
