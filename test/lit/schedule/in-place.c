// An input may be the output. The tuned kernel then runs only if it comes to
// each element once.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}

#include "guarded.h"

// CHECK: CPU shape: inner loops in lanes
NOINLINE static void rows(int m, int n, int pitch, const int *base, int *out) {
#pragma kfe parallel
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++)
        out[i * m * n + j * pitch + k] =
            base[i * m * n + j * pitch + k] * 3 + k;
}

NOINLINE static void repeats(int m, int n, const int *base, int *out) {
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int step = 0; step < 3; step++)
      for (int k = 0; k < n; k++)
        out[i * n + k] = base[i * n + k] * 3 + step;
}

int main(void) {
  for (int n = 5; n < 60; n += 16) {
    RANDOM(int, a, 3 * 4 * n, 9, 1);
    RANDOM(int, b, 3 * 4 * n, 9, 1);
    rows(4, n, n, a, a);
    rows(4, n, n - 2, a, a);
    rows(4, n, 0, b, b);
    repeats(4, n, b, b);
    SHOW(a);
    SHOW(b);
  }
}
