// A loop that is too small to gain from a device.

__attribute__((noinline)) static void blend(int n, const float *x, float *y) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i] = 0.5f * y[i] + x[i];
}

void small_loop(int times, int n, const float *x, float *y) {
  for (int time = 0; time < times; time++)
    blend(n, x, y);
}
