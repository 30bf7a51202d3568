// Compares a device's math functions with the host's, for the type REAL.

#include <float.h>
#include <math.h>
#include <stdbool.h>

#define IS_FLOAT (sizeof(REAL) == sizeof(float))
#define F(name) _Generic((REAL)0, float: name##f, double: name)

/// Whether the error is within \p ulps units in the last place of \p scale.
/// With none allowed, even the sign of zero must match.
static bool isClose(REAL got, REAL wanted, int ulps, REAL scale) {
  if (isnan(got) || isnan(wanted))
    return isnan(got) && isnan(wanted);
  if (got == wanted)
    return ulps || signbit(got) == signbit(wanted);
  // A device may flush a subnormal result to zero.
  REAL smallest = IS_FLOAT ? FLT_MIN : DBL_MIN;
  REAL ulp = (IS_FLOAT ? FLT_EPSILON : DBL_EPSILON) * fabs(scale);
  return isfinite(wanted) && fabs(got - wanted) < ulps * ulp + smallest;
}
