// Five-point smoothing splines along each axis of a cube, by elimination.

enum { MAX_LINE = 256 };

static void solve(int n, double *u, const double *weight, int step) {
  double first[MAX_LINE], second[MAX_LINE];
  first[0] = second[0] = first[1] = second[1] = 0;
  for (int s = 2; s < n - 2; s++) {
    double near = -4 - first[s - 2];
    double inverse =
        1 / (6 + weight[s * step] - second[s - 2] - near * first[s - 1]);
    first[s] = (-4 - near * second[s - 1]) * inverse;
    second[s] = inverse;
    u[s * step] = (weight[s * step] * u[s * step] - u[(s - 2) * step] -
                   near * u[(s - 1) * step]) *
                  inverse;
  }
  for (int s = n - 3; s >= 2; s--)
    u[s * step] -= first[s] * u[(s + 1) * step] + second[s] * u[(s + 2) * step];
}

void pentadiagonal(int n, double *u, const double *weight) {
#pragma kfe parallel
#pragma omp parallel for
  for (int z = 0; z < n; z++)
    for (int y = 0; y < n; y++)
      solve(n, u + (z * n + y) * n, weight + (z * n + y) * n, 1);
#pragma kfe parallel
#pragma omp parallel for
  for (int z = 0; z < n; z++)
    for (int x = 0; x < n; x++)
      solve(n, u + z * n * n + x, weight + z * n * n + x, n);
#pragma kfe parallel
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++)
      solve(n, u + y * n + x, weight + y * n + x, n * n);
}
