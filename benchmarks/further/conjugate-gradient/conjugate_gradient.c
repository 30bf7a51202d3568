// A fixed number of steps towards the solution of A x = b, with A in
// compressed sparse rows.

#include <stdlib.h>

static double dot(int n, const double *a, const double *b) {
  double sum = 0;
#pragma kfe parallel
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}

void conjugate_gradient(int n, int steps, const int *start, const int *column,
                        const double *value, const double *b, double *x) {
  double *r = malloc(n * sizeof *r);
  double *p = malloc(n * sizeof *p);
  double *q = malloc(n * sizeof *q);
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    x[i] = 0;
    r[i] = p[i] = b[i];
  }
  double rho = dot(n, r, r);
  for (int step = 0; step < steps; step++) {
#pragma kfe parallel
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      double sum = 0;
      for (int j = start[i]; j < start[i + 1]; j++)
        sum += value[j] * p[column[j]];
      q[i] = sum;
    }
    double alpha = rho / dot(n, p, q);
#pragma kfe parallel
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      x[i] += alpha * p[i];
      r[i] -= alpha * q[i];
    }
    double previous = rho;
    rho = dot(n, r, r);
    double beta = rho / previous;
#pragma kfe parallel
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      p[i] = r[i] + beta * p[i];
  }
  free(r);
  free(p);
  free(q);
}
