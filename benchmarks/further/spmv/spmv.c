// Applies a matrix in compressed sparse rows to x, an even number of times.

#include <stdlib.h>

static void multiply(int n, const int *start, const int *column,
                     const float *value, const float *x, float *y) {
#ifdef CLAUSES
  int entries = start[n];
#pragma kfe parallel in(column[0 : entries], value[0 : entries], x[0 : n])
#else
#pragma kfe parallel
#endif
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = start[i]; j < start[i + 1]; j++)
      sum += value[j] * x[column[j]];
    y[i] = sum;
  }
}

void spmv(int n, int steps, const int *start, const int *column,
          const float *value, float *x) {
  float *y = malloc(n * sizeof *y);
  for (int step = 0; step < steps; step += 2) {
    multiply(n, start, column, value, x, y);
    multiply(n, start, column, value, y, x);
  }
  free(y);
}
