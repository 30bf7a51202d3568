void vector_add(int n, const float *a, const float *b, float *c) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    c[i] = a[i] + b[i];
}
