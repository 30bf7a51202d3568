// Counts computed values into bins, with a reduction clause on the array.

#include <math.h>

void section_counts(int n, const float *in, int *counts) {
#pragma kfe parallel reduction(+ : counts[0 : 64])
  for (int i = 0; i < n; i++) {
    float x = in[i];
    counts[(int)(63 * sqrtf(x / (1 + sqrtf(x))))]++;
  }
}
