// Elementary functions of the type REAL for the CPU shape, where a driver's are
// calls that take two or three times as long. Each reduces its argument and
// sums a Taylor series.

// The constant for this type.
#define PICK(single, twice) ((REAL)(sizeof(REAL) == 4 ? (single) : (twice)))
// Adding this rounds a small number to an integer, and leaves it in the low
// bits.
#define ROUNDER ((REAL)((BITS)3 << (FRACTION_BITS - 1)))
// The first part leaves room to be multiplied by an exponent without rounding.
#define LN2_HEAD PICK(0x1.62ep-1, 0x1.62e42fee00000p-1)
#define LN2_TAIL PICK(0x1.0bfbe8p-15, 0x1.a39ef35793c76p-33)

DECLARE_OPENCL(sin, REAL)
DECLARE_OPENCL(cos, REAL)

// The sum of z^i / (first + i * step)! for i below `count`.
static REAL F(taylor)(REAL z, int first, int step, int count) {
#pragma clang fp contract(on)
  double factorial = 1;
  int n = 1;
#pragma unroll
  while (n < first + (count - 1) * step)
    factorial *= ++n;
  REAL sum = 1 / factorial;
#pragma unroll
  while (n > first) {
    factorial /= n--;
    if ((n - first) % step == 0)
      sum = sum * z + (REAL)(1 / factorial);
  }
  return sum;
}

// Splits exp(x) into (1 + result) * 2^k. The low bits of `*exponent` are k plus
// twice the bias.
static REAL F(splitExp)(REAL x, BITS *exponent) {
#pragma clang fp contract(on)
  REAL rounded = x * (REAL)M_LOG2E + (ROUNDER + 2 * BIAS);
  REAL k = rounded - (ROUNDER + 2 * BIAS);
  REAL r = x - k * LN2_HEAD - k * LN2_TAIL, z = r * r;
  *exponent = F(toBits)(rounded);
  // Two short chains of operations overlap.
  int terms = PICK(3, 6);
  return z * (F(taylor)(z, 3, 2, terms) * r + F(taylor)(z, 2, 2, terms)) + r;
}

REAL F(kfe_exp)(REAL x) {
#pragma clang fp contract(on)
  const REAL limit = PICK(110, 750);
  x = x > limit ? limit : x;
  BITS exponent;
  REAL rest = F(splitExp)(x < -limit ? -limit : x, &exponent);
  // Scaling in two steps reaches subnormal numbers and infinity.
  BITS half = exponent >> 1;
  REAL scale = F(fromBits)(half << FRACTION_BITS);
  return (rest * scale + scale) *
         F(fromBits)((exponent - half) << FRACTION_BITS);
}

REAL F(kfe_tanh)(REAL x) {
#pragma clang fp contract(on)
  REAL size = F(fabs)(x);
  BITS exponent;
  REAL rest = F(splitExp)(2 * (size > 20 ? 20 : size), &exponent);
  REAL scale = F(fromBits)((exponent - BIAS) << FRACTION_BITS);
  REAL grown = rest * scale + (scale - 1);
  return F(copysign)(grown / (grown + 2), x);
}

REAL F(kfe_log)(REAL x) {
#pragma clang fp contract(on)
  bool subnormal = x < LIMIT(MIN);
  BITS bits = F(toBits)(subnormal ? x / LIMIT(EPSILON) : x);
  // x is (1 + f) * 2^k, with 1 + f within a factor sqrt(2) of 1.
  BITS biased = (bits + F(toBits)(1) - F(toBits)(M_SQRT1_2)) >> FRACTION_BITS;
  REAL f = F(fromBits)(bits - ((biased - BIAS) << FRACTION_BITS)) - 1;
  REAL k = F(fromBits)(F(toBits)(ROUNDER) | biased) -
           (ROUNDER + BIAS + (subnormal ? (REAL)FRACTION_BITS : 0));
  // The series of 2 atanh(s), in which 2 s is f - s f.
  int last = PICK(9, 21);
  REAL s = f / (f + 2), z = s * s, series = (REAL)2 / last;
#pragma unroll
  for (int odd = last - 2; odd > 1; odd -= 2)
    series = series * z + (REAL)2 / odd;
  REAL result = k * LN2_HEAD + (f + (s * (series * z - f) + k * LN2_TAIL));
  result = x < (REAL)INFINITY ? result : x;
  result = x < 0 ? (REAL)-NAN : result;
  return x == 0 ? (REAL)-INFINITY : result;
}

// The sine of x + quarters * pi / 2. Three parts of pi / 2 suffice up to here.
#define MAX_ANGLE PICK(0x1p16, 0x1p24)
static REAL F(turnedSine)(REAL x, int quarters) {
#pragma clang fp contract(on)
  REAL rounded = x * (REAL)M_2_PI + ROUNDER, n = rounded - ROUNDER;
  REAL r = F(fma)(-n, PICK(0x1.921fb6p+0, 0x1.921fb54442d18p+0), x);
  r = F(fma)(-n, PICK(-0x1.777a5cp-25, 0x1.1a62633145c07p-54), r);
  r = F(fma)(-n, PICK(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110), r);
  REAL z = -r * r;
  REAL sine = r * z * F(taylor)(z, 3, 2, PICK(4, 8)) + r;
  REAL cosine = z * F(taylor)(z, 2, 2, PICK(5, 8)) + 1;
  BITS quadrant = F(toBits)(rounded) + quarters;
  return F(fromBits)(F(toBits)(quadrant & 1 ? cosine : sine) ^
                     (quadrant & 2) << (8 * sizeof(REAL) - 2));
}

REAL F(kfe_sin)(REAL x) {
  REAL result = F(turnedSine)(x, 0);
  result = x == 0 ? x : result;
  return F(fabs)(x) < MAX_ANGLE ? result : F(cl_sin)(x);
}

REAL F(kfe_cos)(REAL x) {
  REAL result = F(turnedSine)(x, 1);
  return F(fabs)(x) < MAX_ANGLE ? result : F(cl_cos)(x);
}
