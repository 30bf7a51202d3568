// One work-group per row: coalesced reads, then a tree in local memory.

#define GROUP 64

kernel void matrix_vector(int n, global const float *a, global const float *x,
                          global float *y) {
  local float sums[GROUP];
  int i = get_group_id(0), lane = get_local_id(0);
  float sum = 0;
  for (int j = lane; j < n; j += GROUP)
    sum += a[i * n + j] * x[j];
  sums[lane] = sum;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width)
      sums[lane] += sums[lane + width];
  }
  if (lane == 0)
    y[i] = sums[0];
}
