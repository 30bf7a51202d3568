// A matrix product in i-k-j order, which updates a whole row for each k.

void row_updates(int n, const float *a, const float *b, float *c) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}
