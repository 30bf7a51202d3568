void matrix_vector(int n, const float *a, const float *x, float *y) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float sum = 0;
#pragma kfe parallel
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}
