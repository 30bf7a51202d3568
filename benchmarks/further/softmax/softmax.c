// Turns each row into probabilities.

#include <math.h>

void softmax(int rows, int width, const float *in, float *out) {
#pragma kfe parallel
#pragma omp parallel for
  for (int r = 0; r < rows; r++) {
    const float *x = &in[r * width];
    float *y = &out[r * width];
    float largest = x[0], sum = 0;
#pragma kfe parallel
#pragma omp simd reduction(max : largest)
    for (int j = 0; j < width; j++)
      if (x[j] > largest)
        largest = x[j];
#pragma kfe parallel
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < width; j++) {
      y[j] = expf(x[j] - largest);
      sum += y[j];
    }
#pragma kfe parallel
#pragma omp simd
    for (int j = 0; j < width; j++)
      y[j] /= sum;
  }
}
