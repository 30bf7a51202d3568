// Square tiles of both operands in local memory.

#define TILE 16

kernel void matrix_product(int n, global const float *a, global const float *b,
                           global float *c) {
  local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int x = get_local_id(0), y = get_local_id(1);
  int j = get_global_id(0), i = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < n; first += TILE) {
    a_tile[y][x] = i < n && first + x < n ? a[i * n + first + x] : 0;
    b_tile[y][x] = first + y < n && j < n ? b[(first + y) * n + j] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < TILE; k++)
      sum += a_tile[y][k] * b_tile[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n && j < n)
    c[i * n + j] = sum;
}
