// One sparse product. Its caller is in another file, and might change the
// indices between calls.

void multiply(int n, const int *start, const int *column, const float *value,
              const float *x, float *y) {
#ifdef CLAUSES
  int entries = start[n];
#pragma kfe parallel in(column[0 : entries], value[0 : entries], x[0 : n])
#else
#pragma kfe parallel
#endif
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = start[i]; j < start[i + 1]; j++)
      sum += value[j] * x[column[j]];
    y[i] = sum;
  }
}
