// powf for the CPU shape. Drivers keep 24 bits exact by pairing floats, which
// is several times slower than short series in double. These are good to 2^-27,
// so a result that a float can hold is exact.

__attribute__((const)) float cl_powf(float, float) __asm__("kfe.math.pow.f32");

float kfe_power_in_double(float x, float y) {
#pragma clang fp contract(on)
  enum { ROOT_HALF_BITS = 0x3f3504f3, EXPONENT_SHIFT = FLT_MANT_DIG - 1 };
  // x is m * 2^k, with m within a factor sqrt(2) of 1.
  uint32_t bits = toBitsf(x);
  int32_t k = (int32_t)(bits - ROOT_HALF_BITS) >> EXPONENT_SHIFT;
  double m = fromBitsf(bits - ((uint32_t)k << EXPONENT_SHIFT));
  double s = (m - 1) / (m + 1), z = s * s, series = 1.0 / 13;
#pragma unroll
  for (int odd = 11; odd > 0; odd -= 2)
    series = series * z + 1.0 / odd;
  double exponent = y * (k + 2 * M_LOG2E * s * series);
  if (!(x >= FLT_MIN && x <= FLT_MAX && __builtin_fabs(exponent) < 125))
    return cl_powf(x, y);

  int32_t whole = (int32_t)(exponent + 127.5);
  double rest = (exponent - (whole - 127)) * M_LN2, power = 1;
#pragma unroll
  for (int n = 9; n > 0; n--)
    power = power * (rest * (1.0 / n)) + 1;
  return (float)power * fromBitsf(whole << EXPONENT_SHIFT);
}
