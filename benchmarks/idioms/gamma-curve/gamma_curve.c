// Gamma correction.

#include <math.h>

void gamma_curve(int n, const float *in, float *out) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    out[i] = powf(in[i], 2.2f);
}
