// Prices of European options.

#include <math.h>

// The normal distribution function, by Abramowitz and Stegun's polynomial.
static float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabsf(d));
  float high = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  float series = k * (0.31938153f + k * (-0.356563782f + k * high));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

void black_scholes(int n, float rate, float volatility, const float *price,
                   const float *strike, const float *years, float *call,
                   float *put) {
#pragma kfe parallel
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float s = price[i], x = strike[i], t = years[i];
    float deviation = volatility * sqrtf(t);
    float drift = (rate + 0.5f * volatility * volatility) * t;
    float d1 = (logf(s / x) + drift) / deviation;
    float n1 = normal(d1), n2 = normal(d1 - deviation);
    float discounted = x * expf(-rate * t);
    call[i] = s * n1 - discounted * n2;
    put[i] = discounted * (1 - n2) - s * (1 - n1);
  }
}
