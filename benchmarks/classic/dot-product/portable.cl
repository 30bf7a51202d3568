// Coalesced strides over the grid, then a tree in local memory. The host adds
// the work-groups' sums.

#define GROUP 256

kernel void dot_product(int n, global const float *a, global const float *b,
                        global float *partial) {
  local float sums[GROUP];
  int lane = get_local_id(0);
  float sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    sum += a[i] * b[i];
  sums[lane] = sum;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width)
      sums[lane] += sums[lane + width];
  }
  if (lane == 0)
    partial[get_group_id(0)] = sums[0];
}
