// <math.h> for the type REAL.
//
// A function is an LLVM intrinsic if there is one, since the optimiser knows
// those, and else the OpenCL built-in of the same meaning. The rest are exact
// functions for which OpenCL has no built-in, or one that differs from the
// host's in its special values or pointer results.

#define INTRINSIC1(name)                                                       \
  REAL F(name)(REAL x) { return F(__builtin_##name)(x); }
#define INTRINSIC2(name)                                                       \
  REAL F(name)(REAL x, REAL y) { return F(__builtin_##name)(x, y); }
#define DECLARE_OPENCL(name, ...)                                              \
  __attribute__((const)) REAL F(cl_##name)(__VA_ARGS__) __asm__(               \
      "kfe.math." #name "." IR_TYPE);
#define OPENCL1(name)                                                          \
  DECLARE_OPENCL(name, REAL) REAL F(name)(REAL x) { return F(cl_##name)(x); }

// clang-format off
INTRINSIC1(sin) INTRINSIC1(asin) INTRINSIC1(sinh) OPENCL1(asinh)
INTRINSIC1(cos) INTRINSIC1(acos) INTRINSIC1(cosh) OPENCL1(acosh)
INTRINSIC1(tan) INTRINSIC1(atan) INTRINSIC1(tanh) OPENCL1(atanh)
INTRINSIC1(exp) INTRINSIC1(exp2) INTRINSIC1(exp10) OPENCL1(expm1)
INTRINSIC1(log) INTRINSIC1(log2) INTRINSIC1(log10) OPENCL1(log1p)
INTRINSIC1(sqrt) OPENCL1(cbrt) INTRINSIC2(pow) INTRINSIC2(atan2)
OPENCL1(erf) OPENCL1(erfc) OPENCL1(lgamma) OPENCL1(tgamma)
INTRINSIC1(floor) INTRINSIC1(ceil) INTRINSIC1(trunc)
INTRINSIC1(rint) INTRINSIC1(round) INTRINSIC1(roundeven)
INTRINSIC1(fabs) INTRINSIC2(copysign)
INTRINSIC2(fmin) INTRINSIC2(fmax) INTRINSIC2(fmod)
DECLARE_OPENCL(hypot, REAL, REAL)

REAL F(hypot)(REAL x, REAL y) { return F(cl_hypot)(x, y); }
// clang-format on

REAL F(fma)(REAL x, REAL y, REAL z) { return F(__builtin_fma)(x, y, z); }
REAL F(fdim)(REAL x, REAL y) { return x <= y ? 0 : x - y; }

void F(sincos)(REAL x, REAL *sine, REAL *cosine) {
  *sine = F(sin)(x);
  *cosine = F(cos)(x);
}

REAL LGAMMA_R(REAL x, int *sign) {
  REAL below = F(floor)(x);
  bool negative = x == 0 ? signbit(x) : x != below && F(fmod)(below, 2) < 0;
  *sign = negative ? -1 : 1;
  return F(lgamma)(x);
}

// Rounding. A device has one rounding mode and no exception flags.

REAL F(nearbyint)(REAL x) { return F(rint)(x); }

/// Out of range the result is unspecified, but it must not be poison.
static long long F(toInteger)(REAL whole) {
  return F(fabs)(whole) < 0x1p63f ? (long long)whole : LLONG_MIN;
}

long F(lrint)(REAL x) { return F(toInteger)(F(rint)(x)); }
long F(lround)(REAL x) { return F(toInteger)(F(round)(x)); }
long long F(llrint)(REAL x) { return F(toInteger)(F(rint)(x)); }
long long F(llround)(REAL x) { return F(toInteger)(F(round)(x)); }

REAL F(modf)(REAL x, REAL *whole) {
  REAL truncated = F(trunc)(x);
  *whole = truncated;
  return F(copysign)(isinf(x) ? 0 : x - truncated, x);
}

/// Long division that keeps three bits of the quotient, as glibc's does.
/// OpenCL's built-in keeps seven.
REAL F(remquo)(REAL x, REAL y, int *quotient) {
  REAL divisor = F(fabs)(y);
  REAL rest = F(fmod)(F(fabs)(x), 8 * divisor);
  int count = 0;
#pragma unroll
  for (int bit = 4; bit; bit /= 2)
    if (rest >= bit * divisor) {
      rest -= bit * divisor;
      count += bit;
    }
  if (rest > divisor - rest || (rest == divisor - rest && count % 2)) {
    rest -= divisor;
    count++;
  }
  *quotient = !signbit(x) == !signbit(y) ? count : -count;
  return signbit(x) ? -rest : rest;
}

REAL F(remainder)(REAL x, REAL y) { return F(remquo)(x, y, &(int){0}); }
REAL F(drem)(REAL x, REAL y) { return F(remainder)(x, y); }

// The representation.

static BITS F(toBits)(REAL x) { return __builtin_bit_cast(BITS, x); }
static REAL F(fromBits)(BITS x) { return __builtin_bit_cast(REAL, x); }

/// The exponent of \p x, which is -BIAS for zero and subnormal numbers.
static int F(storedExponent)(REAL x) {
  return (int)(F(toBits)(F(fabs)(x)) >> FRACTION_BITS) - BIAS;
}

/// How far left a subnormal \p x must be shifted to look normal; else 0.
static int F(subnormalShift)(REAL x) {
  int exponentBits = CHAR_BIT * sizeof x - LIMIT(MANT_DIG);
  int shift = __builtin_clzg(F(toBits)(F(fabs)(x)), 0) - exponentBits;
  return shift > 0 ? shift : 0;
}

int F(ilogb)(REAL x) {
  if (x == 0)
    return FP_ILOGB0;
  if (!isfinite(x))
    return isnan(x) ? FP_ILOGBNAN : INT_MAX;
  int shift = F(subnormalShift)(x);
  return shift ? 1 - BIAS - shift : F(storedExponent)(x);
}

REAL F(logb)(REAL x) {
  if (x == 0)
    return -INFINITY;
  return isfinite(x) ? F(ilogb)(x) : F(fabs)(x);
}

REAL F(frexp)(REAL x, int *exponent) {
  bool ordinary = x != 0 && isfinite(x);
  BITS fraction = F(toBits)(x) << F(subnormalShift)(x);
  fraction &= ((BITS)1 << FRACTION_BITS) - 1;
  *exponent = ordinary ? F(ilogb)(x) + 1 : 0;
  return ordinary ? F(copysign)(F(fromBits)(fraction | F(toBits)(0.5)), x) : x;
}

REAL F(ldexp)(REAL x, int n) { return F(__builtin_ldexp)(x, n); }
REAL F(scalbn)(REAL x, int n) { return F(ldexp)(x, n); }

REAL F(scalbln)(REAL x, long n) {
  const int saturating = 4 * BIAS;
  return F(ldexp)(x, n < -saturating  ? -saturating
                     : n > saturating ? saturating
                                      : n);
}

/// The number next to \p x, above it if \p up.
static REAL F(neighbour)(REAL x, bool up) {
  if (x == 0)
    return F(copysign)(F(fromBits)(1), up ? 1 : -1);
  return F(fromBits)(F(toBits)(x) + (up == (x > 0) ? 1 : -1));
}

REAL F(nextafter)(REAL x, REAL to) {
  return x < to || x > to ? F(neighbour)(x, x < to) : x == to ? to : NAN;
}

/// Once this is inlined, a \p to that was widened from a narrower type is
/// compared in that type, and no `long double` is left.
REAL F(nexttoward)(REAL x, long double to) {
  if (x < to || x > to)
    return F(neighbour)(x, x < to);
  return x == to ? (REAL)to : NAN;
}

/// What the tag means is up to the implementation.
REAL F(nan)(const char *tag) {
  (void)tag;
  return NAN;
}

// What glibc's classification macros call where they do not use a built-in.

int F(__fpclassify)(REAL x) { return fpclassify(x); }
int F(__signbit)(REAL x) { return signbit(x); }
int F(__isnan)(REAL x) { return isnan(x); }
int F(__isinf)(REAL x) { return __builtin_isinf_sign(x); }
int F(__finite)(REAL x) { return isfinite(x); }
int(F(isnan))(REAL x) { return isnan(x); }
int(F(isinf))(REAL x) { return __builtin_isinf_sign(x); }
int F(finite)(REAL x) { return isfinite(x); }
