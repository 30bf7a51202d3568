// Time steps over arrays that no cache holds are interleaved, slice by slice.
// The runtime's unit tests cover the order of the slices.

// RUN: %{expect}
// RUN: kfe-cc -O2 %s -o %t
// RUN: %{shared} POCL_MAX_PTHREAD_COUNT=2 %t %{same}
// RUN: %{profile} 'loops[0]["device_runs"] == 19' 'kernel_launches > 4 * 19'

#include "../execution/Inputs/guarded.h"

NOINLINE static void relax(int rows, int n, int steps, float *now,
                           float *next) {
  for (int step = 0; step < steps; step++) {
#pragma kfe parallel collapse(2)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < n; x++) {
        int above = y > 0 ? y - 1 : 0, below = y + 2 < rows ? y + 2 : rows - 1;
        next[y * n + x] = (now[above * n + x] - now[below * n + x]) / 2 + step;
      }
    float *old = now;
    now = next;
    next = old;
    if (step == 15)
      now[rows / 2 * n] += next[rows * n - 1];
  }
}

int main(void) {
  int rows = 3001, n = 1003;
  INEXACT(a, rows * n);
  INEXACT(b, rows * n);
  relax(rows, n, 19, a, b);
  SHOW(a);
  SHOW(b);
}
