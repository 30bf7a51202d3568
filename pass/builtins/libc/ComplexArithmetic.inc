// Complex multiplication and division, which the compiler emits as calls.
//
// The textbook formulas give NaN in both parts for some operands that are
// infinite or zero. Annex G of the C standard wants an infinity or a zero
// there, so such results are computed again from the operands' directions.
//
// Division aims at the host's bits. libgcc divides `double` by Smith's method,
// as this does. It divides `float` in double precision, for which this
// substitutes pairs of floats.

/// One part of the direction of an infinite number: ±1 or ±0.
static REAL F(direction)(REAL part) {
  return F(copysign)(isinf(part) ? 1 : 0, part);
}

/// What stands for \p part, beside \p other, in a product that is infinite.
static REAL F(recoverPart)(REAL part, REAL other) {
  return isinf(part) || isinf(other) || isnan(part) ? F(direction)(part) : part;
}

COMPLEX MULTIPLY(REAL a, REAL b, REAL c, REAL d) {
  REAL re = a * c - b * d, im = a * d + b * c;
  bool infinite = isinf(a) | isinf(b) | isinf(c) | isinf(d) | isinf(a * c) |
                  isinf(b * d) | isinf(a * d) | isinf(b * c);
  if (!(isnan(re) && isnan(im) && infinite))
    return MAKE(re, im);
  REAL p = F(recoverPart)(a, b), q = F(recoverPart)(b, a);
  REAL r = F(recoverPart)(c, d), s = F(recoverPart)(d, c);
  return MAKE(INFINITY * (p * r - q * s), INFINITY * (p * s + q * r));
}

/// Multiplies by 2 to the \p n, for \p n up to twice the exponent range.
static REAL F(scale)(REAL x, int n) {
  return x * F(fromBits)((BITS)(BIAS + n / 2) << FRACTION_BITS) *
         F(fromBits)((BITS)(BIAS + n - n / 2) << FRACTION_BITS);
}

/// The power of 2 to take out of x + iy so that its square is far from both
/// overflow and underflow. It is even, and 0 for most numbers.
static int F(excessExponent)(REAL x, REAL y) {
  int exponent = F(storedExponent)(F(fmax)(F(fabs)(x), F(fabs)(y)));
  const int safe = BIAS / 4;
  int excess = exponent > safe    ? exponent - safe
               : exponent < -safe ? exponent + safe
                                  : 0;
  return excess & ~1;
}

/// Returns ab + cd, and in \p low what rounding took from it.
static REAL F(preciseDot)(REAL a, REAL b, REAL c, REAL d, REAL *low) {
  REAL left = a * b, right = c * d, sum = left + right;
  REAL rightShare = sum - left;
  REAL error = (left - (sum - rightShare)) + (right - rightShare) +
               (F(fma)(a, b, -left) + F(fma)(c, d, -right));
  // An error of zero or NaN must leave zeros' signs and infinities alone.
  REAL high = F(fabs)(error) > 0 ? sum + error : sum;
  *low = error - (high - sum);
  return high;
}

/// (ac + bd) / (cc + dd), with nearly twice the precision until the end.
static REAL F(preciseRatio)(REAL a, REAL b, REAL c, REAL d) {
  REAL topLow, top = F(preciseDot)(a, c, b, d, &topLow);
  REAL bottomLow, bottom = F(preciseDot)(c, c, d, d, &bottomLow);
  REAL ratio = top / bottom;
  REAL error =
      (F(fma)(-ratio, bottom, top) + (topLow - ratio * bottomLow)) / bottom;
  return F(fabs)(error) > 0 ? ratio + error : ratio;
}

static COMPLEX F(divideInRange)(REAL a, REAL b, REAL c, REAL d) {
  if (sizeof(REAL) == sizeof(float))
    return MAKE(F(preciseRatio)(a, b, c, d), F(preciseRatio)(b, -a, c, d));
  bool steep = F(fabs)(c) < F(fabs)(d);
  REAL small = steep ? c : d, large = steep ? d : c;
  REAL slope = small / large, bottom = small * slope + large;
  return MAKE((steep ? a * slope + b : b * slope + a) / bottom,
              (steep ? b * slope - a : b - a * slope) / bottom);
}

COMPLEX DIVIDE(REAL a, REAL b, REAL c, REAL d) {
  int top = F(excessExponent)(a, b), bottom = F(excessExponent)(c, d);
  COMPLEX ratio = F(divideInRange)(F(scale)(a, -top), F(scale)(b, -top),
                                   F(scale)(c, -bottom), F(scale)(d, -bottom));
  REAL re = F(scale)(__real__ ratio, top - bottom);
  REAL im = F(scale)(__imag__ ratio, top - bottom);
  if (!(isnan(re) && isnan(im)))
    return MAKE(re, im);
  if (c == 0 && d == 0)
    return MAKE(F(copysign)(INFINITY, c) * a, F(copysign)(INFINITY, c) * b);
  if ((isinf(a) || isinf(b)) && isfinite(c) && isfinite(d)) {
    REAL p = F(direction)(a), q = F(direction)(b);
    return MAKE(INFINITY * (p * c + q * d), INFINITY * (q * c - p * d));
  }
  if ((isinf(c) || isinf(d)) && isfinite(a) && isfinite(b)) {
    REAL r = F(direction)(c), s = F(direction)(d);
    return MAKE(F(copysign)(0, a * r + b * s), F(copysign)(0, b * r - a * s));
  }
  return MAKE(re, im);
}
