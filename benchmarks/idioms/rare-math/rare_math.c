// A soft limiter, which few samples reach.

#include <math.h>

void rare_math(int n, const float *in, float *out) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    out[i] = in[i] > 0.999f ? sinf(in[i]) : in[i];
}
