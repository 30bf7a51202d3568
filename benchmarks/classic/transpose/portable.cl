// A tile in local memory makes both the reads and the writes coalesced. Its
// extra column avoids bank conflicts.

#define TILE 16

kernel void transpose(int n, global const float *in, global float *out) {
  local float tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  if (top + y < n && left + x < n)
    tile[y][x] = in[(top + y) * n + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (left + y < n && top + x < n)
    out[(left + y) * n + top + x] = tile[x][y];
}
