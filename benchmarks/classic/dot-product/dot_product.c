float dot_product(int n, const float *a, const float *b) {
  float sum = 0;
#pragma kfe parallel
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  return sum;
}
