// A separable filter: along the rows, then down the columns. Pixels beyond the
// edge count as zero.

enum { RADIUS = 8 };

void convolution(int n, const float *taps, const float *in, float *across,
                 float *out) {
#pragma kfe parallel collapse(2)
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int k = -RADIUS; k <= RADIUS; k++)
        if (x + k >= 0 && x + k < n)
          sum += in[y * n + x + k] * taps[RADIUS + k];
      across[y * n + x] = sum;
    }

#pragma kfe parallel collapse(2)
#pragma omp parallel for
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int k = -RADIUS; k <= RADIUS; k++)
        if (y + k >= 0 && y + k < n)
          sum += across[(y + k) * n + x] * taps[RADIUS + k];
      out[y * n + x] = sum;
    }
}
