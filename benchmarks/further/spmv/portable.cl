// One work-item per row, which suits short rows.

kernel void multiply(int n, global const int *start, global const int *column,
                     global const float *value, global const float *x,
                     global float *y) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float sum = 0;
  for (int j = start[i]; j < start[i + 1]; j++)
    sum += value[j] * x[column[j]];
  y[i] = sum;
}
