// Evaluates a polynomial at many points. Each step waits for the last.

void polynomial(int n, int degree, const float *coefficients, const float *x,
                float *y) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float value = 0;
    for (int k = 0; k <= degree; k++)
      value = value * x[i] + coefficients[k];
    y[i] = value;
  }
}
