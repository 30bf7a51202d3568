// Contiguous chunks, sixteen options at a time, with vector exp and log.

// A plain float16 pointer would assume 64-byte alignment.
typedef float16 __attribute__((aligned(4))) lanes;

float16 normal(float16 d) {
  float16 k = 1 / (1 + 0.2316419f * fabs(d));
  float16 high = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  float16 series = k * (0.31938153f + k * (-0.356563782f + k * high));
  float16 tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

// The last chunk must hold a whole vector.
kernel void black_scholes(int n, int chunk, float rate, float volatility,
                          global const float *price, global const float *strike,
                          global const float *years, global float *call,
                          global float *put) {
  long first = get_global_id(0) * chunk, end = min(first + chunk, (long)n);
  for (long next = first; next < end; next += 16) {
    long i = min(next, end - 16); // The last step overlaps the one before.
    float16 s = *(global const lanes *)(price + i);
    float16 x = *(global const lanes *)(strike + i);
    float16 t = *(global const lanes *)(years + i);
    float16 deviation = volatility * sqrt(t);
    float16 drift = (rate + 0.5f * volatility * volatility) * t;
    float16 d1 = (log(s / x) + drift) / deviation;
    float16 n1 = normal(d1), n2 = normal(d1 - deviation);
    float16 discounted = x * exp(-rate * t);
    *(global lanes *)(call + i) = s * n1 - discounted * n2;
    *(global lanes *)(put + i) = discounted * (1 - n2) - s * (1 - n1);
  }
}
