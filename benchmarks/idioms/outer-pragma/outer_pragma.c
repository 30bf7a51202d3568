// A matrix product with the pragma on its outer loop alone.

void outer_pragma(int n, const float *a, const float *b, float *c) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
