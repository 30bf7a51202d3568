// Edge strength in an 8-bit image. The border is left alone.

#include <stdlib.h>

void sobel(int n, const unsigned char *in, unsigned char *out) {
#pragma kfe parallel collapse(2)
#pragma omp parallel for firstprivate(n, in, out)
  for (int y = 1; y < n - 1; y++)
    for (int x = 1; x < n - 1; x++) {
      const unsigned char *p = &in[y * n + x];
      int across =
          p[-n + 1] + 2 * p[1] + p[n + 1] - p[-n - 1] - 2 * p[-1] - p[n - 1];
      int down =
          p[n - 1] + 2 * p[n] + p[n + 1] - p[-n - 1] - 2 * p[-n] - p[-n + 1];
      int strength = (abs(across) + abs(down)) / 4;
      out[y * n + x] = strength > 255 ? 255 : strength;
    }
}
