// The CPU shape's own powf is within an ulp, and exact where it can be.

// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t | FileCheck %s --check-prefix=RESULT
// RESULT: 0 inaccurate, 0 inexact

#include "guarded.h"
#include <math.h>

enum { N = 100003, EXACT = 1000 };
static float x[N], y[N], power[N];

int main(void) {
  for (int i = 0; i < N; i++) {
    x[i] = ldexpf(1 + randomBelow(1 << 23) / 0x1p23f, i % 250 - 125);
    if (i % 3 == 0)
      x[i] = 1 + (randomBelow(2001) - 1000.5f) / (2000 << i % 12);
    y[i] = (randomBelow(24801) - 12400.0f) / 100 /
           fmaxf(fabsf(log2f(x[i])), 1e-6f);
  }
  for (int i = 0; i < EXACT; i++)
    x[i] = 1 + i / 4 % 60, y[i] = 1 + i % 4;
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 16 lanes
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    power[i] = powf(x[i], y[i]);

  int inaccurate = 0, inexact = 0;
  for (int i = 0; i < N; i++) {
    double wanted = pow(x[i], y[i]);
    inaccurate += !(fabs(power[i] / wanted - 1) < 0x1.2p-24);
    inexact += i < EXACT && power[i] != wanted;
  }
  printf("%d inaccurate, %d inexact\n", inaccurate, inexact);
}
