// Scales the three channels of each pixel, with a parallel loop over them.

#include <math.h>

void pixel_channels(int n, const float *gain, const float *in, float *out) {
#pragma kfe parallel collapse(2)
  for (int p = 0; p < n; p++)
    for (int c = 0; c < 3; c++)
      out[3 * p + c] = sqrtf(in[3 * p + c] * gain[c]);
}
