// The CPU shape's own math functions keep well within OpenCL's accuracy, and
// give the C library's special values.

// REQUIRES: double
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t | FileCheck %s --check-prefix=RESULT
// CHECK-COUNT-10: CPU shape: {{8|16}} lanes
// RESULT-COUNT-10: : 0 wrong

#include "guarded.h"
#include <float.h>
#include <math.h>

enum { N = 200003 };
static const double special[] = {0,      INFINITY, NAN,    1,       88.7, 89,
                                 103,    104,      709.7,  710,     744,  746,
                                 1e-310, 1e-40,    M_PI_2, 3 * M_PI};

static double argument(int i) {
  double sign = i % 2 ? -1 : 1;
  if (i / 2 < sizeof special / sizeof *special)
    return sign * special[i / 2];
  // Multiples of pi / 2 test the reduction of angles.
  if (i % 5 == 0)
    return sign * M_PI_2 * randomBelow(40000);
  return sign * ldexp(1 + randomBelow(1 << 30) / 0x1.00001p30, i % 61 - 30);
}

#define TEST(real, function, exact, limit, ulps)                               \
  {                                                                            \
    static real x[N], y[N];                                                    \
    for (int i = 0; i < N; i++)                                                \
      x[i] = argument(i);                                                      \
    _Pragma("kfe parallel") for (int i = 0; i < N; i++) y[i] = function(x[i]); \
    int wrong = 0;                                                             \
    for (int i = 0; i < N; i++) {                                              \
      long double wanted = exact(x[i]);                                        \
      real rounded = wanted;                                                   \
      long double ulp =                                                        \
          fmaxl(ldexpl(limit##_EPSILON, ilogbl(wanted)), limit##_TRUE_MIN);    \
      if (isnan(rounded))                                                      \
        wrong += !isnan(y[i]);                                                 \
      else if (wanted == 0 || isinf(rounded))                                  \
        wrong += y[i] != rounded || !signbit(y[i]) != !signbit(rounded);       \
      else                                                                     \
        wrong += !(fabsl(y[i] - wanted) <= ulps * ulp);                        \
    }                                                                          \
    printf(#function ": %d wrong\n", wrong);                                   \
  }
#define TEST_BOTH(name, ulps)                                                  \
  TEST(float, name##f, name##l, FLT, ulps)                                     \
  TEST(double, name, name##l, DBL, ulps)

int main(void) {
  TEST_BOTH(exp, 1.25);
  TEST_BOTH(log, 1.25);
  TEST_BOTH(sin, 2);
  TEST_BOTH(cos, 2);
  TEST_BOTH(tanh, 3);
}
