// pow for the CPU shape, where a driver's is several times slower. These serve
// ordinary numbers, and are close enough that a result which the type can hold
// is exact.

__attribute__((const)) float cl_powf(float, float) __asm__("kfe.math.pow.f32");
__attribute__((const)) double cl_pow(double,
                                     double) __asm__("kfe.math.pow.f64");

// Short series in double, which are good to 2^-27.
float kfe_powf(float x, float y) {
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

// A number as an unevaluated sum, in which `low` is the error of `high`.
typedef struct {
  double high, low;
} Pair;

// `large` must be zero, or have at least the exponent of `small`.
static Pair exactSum(double large, double small) {
  double sum = large + small;
  return (Pair){sum, (large - sum) + small};
}

// The first part leaves room to be multiplied by an exponent without rounding.
#define LN2_HIGH 0x1.62e42fee00000p-1
#define LN2_LOW 0x1.a39ef35793c76p-33

// For m within a factor sqrt(2) of 1, by the series of 2 atanh(s).
static Pair logNearOne(double m) {
  Pair below = exactSum(1, m);
  double inverse = 1 / below.high, s = (m - 1) * inverse;
  double error = __builtin_fma(-s, below.high, m - 1) - s * below.low;
  double z = s * s, series = 1.0 / 23;
#pragma unroll
  for (int odd = 21; odd > 1; odd -= 2)
    series = __builtin_fma(series, z, 1.0 / odd);
  return exactSum(2 * s,
                  2 * __builtin_fma(s * z, series, error * inverse * (1 + z)));
}

static double expNearZero(Pair r) {
  double factorial = 6227020800, series = 1 / factorial;
#pragma unroll
  for (int n = 13; n > 2; n--)
    series = __builtin_fma(series, r.high, 1 / (factorial /= n));
  Pair start = exactSum(1, r.high);
  double rest = __builtin_fma(r.low, start.high, start.low);
  return start.high + __builtin_fma(r.high * r.high, series, rest);
}

double kfe_pow(double x, double y) {
  enum { EXPONENT_SHIFT = DBL_MANT_DIG - 1, ONE_EXPONENT = DBL_MAX_EXP - 1 };
  uint64_t bits = toBits(x);
  int32_t k =
      (int32_t)((bits - toBits(M_SQRT1_2)) >> 32) >> (EXPONENT_SHIFT - 32);
  Pair near = logNearOne(fromBits(bits - ((uint64_t)k << EXPONENT_SHIFT)));
  Pair log = exactSum(k * LN2_HIGH, near.high);
  log = exactSum(log.high, log.low + __builtin_fma(k, LN2_LOW, near.low));
  double exponent = y * log.high;
  // A large y would magnify the error of the series.
  if (!((x >= DBL_MIN) & (x <= DBL_MAX) & (__builtin_fabs(exponent) < 700) &
        (__builtin_fabs(y * near.high) < 4)))
    return cl_pow(x, y);

  double error =
      __builtin_fma(y, log.low, __builtin_fma(y, log.high, -exponent));
  int32_t biased =
      (int32_t)__builtin_fma(exponent, M_LOG2E, ONE_EXPONENT + 0.5);
  double whole = biased - ONE_EXPONENT;
  Pair rest = exactSum(__builtin_fma(whole, -LN2_HIGH, exponent),
                       __builtin_fma(whole, -LN2_LOW, error));
  return expNearZero(rest) * fromBits((uint64_t)biased << EXPONENT_SHIFT);
}
