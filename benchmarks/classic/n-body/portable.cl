// One work-item per body; the others pass through local memory in tiles.

#define TILE 256

kernel void n_body(int n, float softening, global const float4 *bodies,
                   global float *acceleration) {
  local float4 tile[TILE];
  int i = get_global_id(0), lane = get_local_id(0);
  float3 here = bodies[min(i, n - 1)].xyz, sum = 0;
  for (int first = 0; first < n; first += TILE) {
    tile[lane] = first + lane < n ? bodies[first + lane] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < TILE; j++) {
      float3 d = tile[j].xyz - here;
      float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
      sum += d * (tile[j].w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n)
    vstore3(sum, i, acceleration);
}
