// Time steps over arrays that no core's cache holds run as tiles of one kernel.
// The runtime's unit tests cover the tiles' shapes.

// RUN: %{expect}
// RUN: kfe-cc -O2 %s -o %t
// RUN: %{shared} POCL_MAX_PTHREAD_COUNT=3 %t %{same}
// RUN: %{profile} 'loops[0]["device_runs"] == 37' \
// RUN:   'loops[2]["device_runs"] == 24' 'kernel_launches < 37'

#include "../execution/Inputs/guarded.h"

NOINLINE static void relax(int rows, int n, int steps, float *now,
                           float *next) {
  for (int step = 0; step < steps; step++) {
    float rise = step * 0.5f;
#pragma kfe parallel collapse(2)
    for (int y = 0; y < rows; y++)
      for (int x = 0; x < n; x++) {
        int above = y > 0 ? y - 1 : 0, below = y + 2 < rows ? y + 2 : rows - 1;
        next[y * n + x] = (now[above * n + x] - now[below * n + x]) / 2 + rise;
      }
    float *old = now;
    now = next;
    next = old;
    if (step == 19)
      now[rows / 2 * n] += next[rows * n - 1];
  }
}

// Two loops of different lengths, which update their arrays in place.
NOINLINE static void leapfrog(int n, int steps, short damping, float *e,
                              float *h) {
  for (int step = 0; step < steps; step++) {
    double source = step / 4.0;
#pragma kfe parallel
    for (int i = 1; i < n; i++)
      e[i] = (e[i] + h[i] - h[i - 1]) / damping + source;
#pragma kfe parallel
    for (int i = 0; i < n - 3; i++)
      h[i] = (h[i] + e[i + 3] - e[i]) / damping;
  }
}

int main(void) {
  int rows = 3001, n = 1003;
  INEXACT(a, rows * n);
  INEXACT(b, rows * n);
  relax(rows, n, 37, a, b);
  SHOW(a);
  SHOW(b);
  leapfrog(rows * n, 24, -4, a, b);
  SHOW(a);
  SHOW(b);
}
