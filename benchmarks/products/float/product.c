// A matrix product in REAL. With SCALED, it is C = alpha A B + beta C.

void product(int n, REAL alpha, REAL beta, const REAL *a, const REAL *b,
             REAL *c) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] = SCALED ? beta * c[i * n + j] : 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += (SCALED ? alpha : 1) * a[i * n + k] * b[k * n + j];
  }
}
