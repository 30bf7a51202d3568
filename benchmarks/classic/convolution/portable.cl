// Each work-group loads its pixels and their halo into local memory.

#define RADIUS 8
#define LINE 128
#define TILE 16

kernel void rows(int n, constant float *taps, global const float *in,
                 global float *out) {
  local float line[LINE + 2 * RADIUS];
  int lane = get_local_id(0), x = get_global_id(0), y = get_global_id(1);
  for (int slot = lane; slot < LINE + 2 * RADIUS; slot += LINE) {
    int from = x - lane - RADIUS + slot;
    line[slot] = from >= 0 && from < n ? in[y * n + from] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
#pragma unroll
  for (int k = 0; k <= 2 * RADIUS; k++)
    sum += line[lane + k] * taps[k];
  if (x < n)
    out[y * n + x] = sum;
}

kernel void columns(int n, constant float *taps, global const float *in,
                    global float *out) {
  local float tile[TILE + 2 * RADIUS][TILE];
  int column = get_local_id(0), row = get_local_id(1);
  int x = get_global_id(0), y = get_global_id(1);
  for (int slot = row; slot < TILE + 2 * RADIUS; slot += TILE) {
    int from = y - row - RADIUS + slot;
    tile[slot][column] = from >= 0 && from < n && x < n ? in[from * n + x] : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
#pragma unroll
  for (int k = 0; k <= 2 * RADIUS; k++)
    sum += tile[row + k][column] * taps[k];
  if (x < n && y < n)
    out[y * n + x] = sum;
}
