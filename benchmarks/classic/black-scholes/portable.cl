// One work-item per option.

float normal(float d) {
  float k = 1 / (1 + 0.2316419f * fabs(d));
  float high = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  float series = k * (0.31938153f + k * (-0.356563782f + k * high));
  float tail = 0.39894228f * exp(-0.5f * d * d) * series;
  return d > 0 ? 1 - tail : tail;
}

kernel void black_scholes(int n, float rate, float volatility,
                          global const float *price, global const float *strike,
                          global const float *years, global float *call,
                          global float *put) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float s = price[i], x = strike[i], t = years[i];
  float deviation = volatility * sqrt(t);
  float drift = (rate + 0.5f * volatility * volatility) * t;
  float d1 = (log(s / x) + drift) / deviation;
  float n1 = normal(d1), n2 = normal(d1 - deviation);
  float discounted = x * exp(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1 - n2) - s * (1 - n1);
}
