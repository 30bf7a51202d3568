// <complex.h> for the type REAL, with the special values of Annex G of the C
// standard. The inverse functions and ctanh use Kahan's formulas, which keep
// the sign of zero on branch cuts and do not cancel near branch points.

REAL F(creal)(COMPLEX z) { return __real__ z; }
REAL F(cimag)(COMPLEX z) { return __imag__ z; }
REAL F(cabs)(COMPLEX z) { return F(hypot)(__real__ z, __imag__ z); }
REAL F(carg)(COMPLEX z) { return F(atan2)(__imag__ z, __real__ z); }
COMPLEX F(conj)(COMPLEX z) { return MAKE(__real__ z, -__imag__ z); }

COMPLEX F(cproj)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  return isinf(x) || isinf(y) ? MAKE(INFINITY, F(copysign)(0, y)) : z;
}

static COMPLEX F(timesI)(COMPLEX z) { return MAKE(-__imag__ z, __real__ z); }
static COMPLEX F(overI)(COMPLEX z) { return MAKE(__imag__ z, -__real__ z); }

/// A product in which zero outweighs an infinity or NaN.
static REAL F(zeroWins)(REAL a, REAL b) {
  if (a == 0)
    return b < 0 || b == 0 ? a * F(copysign)(1, b) : a;
  return b == 0 ? (a < 0 ? -b : b) : a * b;
}

/// Whether exp(x) comes close to overflow.
static bool F(isHugeExponent)(REAL x) { return x > (REAL)(BIAS * M_LN2); }

/// factor * exp(x), which may be finite when exp(x) is not.
static REAL F(timesHugeExp)(REAL factor, REAL x) {
  REAL root = F(exp)(x / 4);
  return factor == 0 ? factor : factor * root * root * root * root;
}

COMPLEX F(cexp)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  if (isinf(x) && !isfinite(y))
    return x < 0 ? MAKE(0, F(copysign)(0, y)) : MAKE(x, NAN);
  REAL cosine = F(cos)(y), sine = F(sin)(y);
  if (F(isHugeExponent)(x))
    return MAKE(F(timesHugeExp)(cosine, x), F(timesHugeExp)(sine, x));
  REAL length = F(exp)(x);
  return MAKE(length * cosine, y == 0 ? y : length * sine);
}

/// log |x + iy|.
static REAL F(logLength)(REAL x, REAL y) {
  REAL low, square = F(preciseDot)(x, x, y, y, &low);
  if (square > 0.5f && square < 2)
    return F(log1p)(square - 1 + low) / 2;
  int excess = F(excessExponent)(x, y);
  return F(log)(F(hypot)(F(scale)(x, -excess), F(scale)(y, -excess))) +
         excess * (REAL)M_LN2;
}

COMPLEX F(clog)(COMPLEX z) {
  return MAKE(F(logLength)(__real__ z, __imag__ z), F(carg)(z));
}

COMPLEX F(cpow)(COMPLEX base, COMPLEX power) {
  COMPLEX logarithm = F(clog)(base);
  return F(cexp)(MULTIPLY(__real__ power, __imag__ power, __real__ logarithm,
                          __imag__ logarithm));
}

COMPLEX F(csqrt)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  if (isinf(y))
    return MAKE(INFINITY, y);
  if (x == 0 && y == 0)
    return MAKE(0, y);
  int excess = F(excessExponent)(x, y);
  REAL across = F(fabs)(F(scale)(x, -excess));
  REAL length = F(hypot)(across, F(scale)(y, -excess));
  REAL large = F(scale)(F(sqrt)((length + across) / 2), excess / 2);
  REAL small = F(fabs)(y) / (2 * large);
  return x < 0 ? MAKE(small, F(copysign)(large, y))
               : MAKE(large, F(copysign)(small, y));
}

/// a cosh(x) + i b sinh(x).
static COMPLEX F(hyperbolicPair)(REAL x, REAL a, REAL b) {
  if (F(isHugeExponent)(F(fabs)(x)))
    return MAKE(F(timesHugeExp)(a / 2, F(fabs)(x)),
                F(timesHugeExp)(b * F(copysign)(0.5, x), F(fabs)(x)));
  return MAKE(F(zeroWins)(a, F(cosh)(x)), F(zeroWins)(b, F(sinh)(x)));
}

COMPLEX F(ccosh)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  if (isinf(x) && !isfinite(y))
    return MAKE(INFINITY, NAN);
  return F(hyperbolicPair)(x, F(cos)(y), F(sin)(y));
}

COMPLEX F(ctanh)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  if (isinf(x) && !isfinite(y))
    return MAKE(F(copysign)(1, x), F(copysign)(0, y));
  REAL tangent = F(tan)(y), secant2 = 1 + tangent * tangent;
  if (F(fabs)(x) > LIMIT(MANT_DIG) / 2 && isfinite(y))
    return MAKE(F(copysign)(1, x),
                4 * tangent / secant2 * F(exp)(-2 * F(fabs)(x)));
  REAL s = F(sinh)(x), bottom = 1 + secant2 * s * s;
  return MAKE(x == 0 ? x : secant2 * F(sqrt)(1 + s * s) * s / bottom,
              y == 0 ? y : tangent / bottom);
}

COMPLEX F(ccos)(COMPLEX z) { return F(ccosh)(F(timesI)(z)); }
COMPLEX F(ctan)(COMPLEX z) { return F(overI)(F(ctanh)(F(timesI)(z))); }

COMPLEX F(csin)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z;
  if (isinf(y) && !isfinite(x))
    return MAKE(NAN, INFINITY);
  return F(hyperbolicPair)(y, F(sin)(x), F(cos)(x));
}

COMPLEX F(csinh)(COMPLEX z) {
  COMPLEX swapped = F(csin)(MAKE(__imag__ z, __real__ z));
  return MAKE(__imag__ swapped, __real__ swapped);
}

/// Whether 1 is negligible beside x + iy.
static bool F(dwarfsOne)(REAL x, REAL y) {
  return F(fmax)(F(fabs)(x), F(fabs)(y)) > 1 / LIMIT(EPSILON);
}

/// asin(z), and in \p complement the real part of acos(z).
static COMPLEX F(arcsine)(COMPLEX z, REAL *complement) {
  REAL x = __real__ z, y = __imag__ z;
  if (F(dwarfsOne)(x, y)) {
    *complement = F(atan2)(F(fabs)(y), x);
    return MAKE(F(atan2)(x, F(fabs)(y)),
                F(copysign)(F(logLength)(x, y) + (REAL)M_LN2, y));
  }
  COMPLEX below = F(csqrt)(MAKE(1 - x, -y)), above = F(csqrt)(MAKE(1 + x, y));
  REAL p = __real__ below, q = __imag__ below;
  REAL r = __real__ above, s = __imag__ above;
  *complement = x == 0 ? (REAL)M_PI_2 : 2 * F(atan2)(p, r);
  return MAKE(x == 0 ? x : F(atan2)(x, p * r - q * s), F(asinh)(p * s - q * r));
}

COMPLEX F(casin)(COMPLEX z) { return F(arcsine)(z, &(REAL){0}); }

COMPLEX F(cacos)(COMPLEX z) {
  REAL re, im = -__imag__ F(arcsine)(z, &re);
  return MAKE(re, im);
}

COMPLEX F(casinh)(COMPLEX z) { return F(timesI)(F(casin)(F(overI)(z))); }

COMPLEX F(cacosh)(COMPLEX z) {
  COMPLEX angle = F(cacos)(z);
  return MAKE(F(fabs)(__imag__ angle), F(copysign)(__real__ angle, __imag__ z));
}

COMPLEX F(catanh)(COMPLEX z) {
  REAL x = __real__ z, y = __imag__ z, across = F(fabs)(x);
  if (F(dwarfsOne)(x, y)) {
    REAL half = F(hypot)(x / 2, y / 2);
    return MAKE(isinf(half) ? F(copysign)(0, x) : x / half / half / 4,
                isnan(y) || isnan(half) ? NAN : F(copysign)(M_PI_2, y));
  }
  REAL gap = 1 - across;
  REAL re = gap == 0 && F(fabs)(y) < LIMIT(EPSILON)
                ? ((REAL)M_LN2 - F(log)(F(fabs)(y))) / 2
                : F(log1p)(4 * across / (gap * gap + y * y)) / 4;
  return MAKE(x == 0 ? x : F(copysign)(re, x),
              F(atan2)(2 * y, gap * (1 + across) - y * y) / 2);
}

COMPLEX F(catan)(COMPLEX z) { return F(overI)(F(catanh)(F(timesI)(z))); }
