// Relaxes a grid whose edge is fixed. The number of steps must be even.

#include <stdlib.h>

void jacobi(int n, int steps, float *grid) {
  float *spare = malloc(sizeof(float) * n * n);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n * n; i++)
    spare[i] = grid[i];

  float *now = grid, *next = spare;
  for (int step = 0; step < steps; step++) {
#pragma kfe parallel collapse(2)
#pragma omp parallel for
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int i = y * n + x;
        next[i] = 0.25f * (now[i - n] + now[i - 1] + now[i + 1] + now[i + n]);
      }
    float *old = now;
    now = next;
    next = old;
  }
  free(spare);
}
