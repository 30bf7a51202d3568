// A transposed matrix times a vector: each sum walks down a column.

void column_sums(int n, const float *a, const float *x, float *y) {
#pragma kfe parallel
  for (int j = 0; j < n; j++) {
    float sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * n + j] * x[i];
    y[j] = sum;
  }
}
