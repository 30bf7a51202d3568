// The plans for AVX-512, which run on any device.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 -Rpass=kfe -mllvm -kfe-plan-for-avx512 %{flags} %s -o %t \
// RUN:   2>&1 | grep 'CPU shape:' | FileCheck %s
// RUN: %{cpu} %t %{same}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{cpu} %t %{same}

#include "guarded.h"

NOINLINE static void product(int m, int n, int depth) {
  INEXACT(a, m * depth);
  INEXACT(b, depth * n);
  INEXACT(c, m * n);
  // More rows would share a set of the cache where depth is a power of two.
  // CHECK: [[#@LINE+2]]:{{.*}} 6 rows of level 0{{.*}} packed operands
#pragma kfe parallel collapse(2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < depth; k++)
        c[i * n + j] += 0.7f * a[i * depth + k] * b[k * n + j];
  SHOW(c);
}

// The rows that are left over use the panels in the interior only.
NOINLINE static void shifted(int m, int n, int depth) {
  INEXACT(a, m * depth);
  INEXACT(b, depth * n);
  INEXACT(c, m * n);
  // CHECK: [[#@LINE+2]]:{{.*}} boundaries peeled, 6 rows{{.*}} packed operands
#pragma kfe parallel collapse(2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + (j > 0 ? j - 1 : 0)];
      c[i * n + j] = sum;
    }
  SHOW(c);
}

// Some lanes never enter the loop.
NOINLINE static void julia(int n, int limit) {
  RANDOM(float, start, n, 1000, 0.003f);
  RANDOM(int, steps, n, 1, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes across level 0, 2 vectors a step
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float x = start[i], y = 0.1f;
    int count = 0;
    for (; count < limit && x * x + y * y <= 4; count++) {
      float next = x * x - y * y - 0.8f;
      y = 2 * x * y + 0.156f;
      x = next;
    }
    steps[i] = count;
  }
  SHOW(steps);
}

NOINLINE static void cubeRoots(int n) {
  RANDOM(WIDEST, a, n, 1000, 7);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 0, 2 vectors a step
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    WIDEST cube = a[i] + 1, x = cube, step;
    do
      x -= step = (x * x * x - cube) / (3 * x * x);
    while (step > 1e-3f);
    a[i] = x;
  }
  SHOW(a);
}

int main(void) {
  static const int sizes[][3] = {
      {1, 1, 1}, {7, 31, 0}, {13, 91, 1025}, {65, 600, 18}, {6, 96, 2048}};
  for (int s = 0; s < 5; s++) {
    int m = sizes[s][0], n = sizes[s][1], depth = sizes[s][2];
    product(m, n, depth);
    shifted(m, n, depth);
    julia(m * n, depth);
    cubeRoots(m * n);
  }
}
