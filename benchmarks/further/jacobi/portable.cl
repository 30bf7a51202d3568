// One work-item per cell; the cache serves the neighbours.

kernel void relax(int n, global const float *now, global float *next) {
  int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
  if (x >= n || y >= n)
    return;
  if (y == 0 || y == n - 1 || x == 0 || x == n - 1)
    next[i] = now[i];
  else
    next[i] = 0.25f * (now[i - n] + now[i - 1] + now[i + 1] + now[i + n]);
}
