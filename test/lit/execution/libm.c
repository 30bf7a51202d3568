// All of <math.h>, on ordinary and special values, against the host's.

// RUN: clang -DREAL=float %{expect}
// RUN: kfe-cc -DREAL=float -O2 %{flags} %s -lm -o %t && %{check}
// RUN: %if double %{ kfe-cc -DREAL=double -O0 %{flags} %s -lm -o %t %}
// RUN: %if double %{ %{gpu} %t %{same} %}

// Other flags and languages make other calls. None may be refused.
// RUN: kfe-cc -DREAL=double -O2 -ffast-math -Wno-nan-infinity-disabled \
// RUN:   -I%S/Inputs -c %s -o %t.o 2>&1 | count 0
// RUN: kfe-cc -DREAL=float -fno-builtin %{flags} -c %s -o %t.o 2>&1 | count 0

#define _GNU_SOURCE
#include "accuracy.h"
#include <limits.h>
#include <stdio.h>

// The second column is the error that OpenCL allows, plus one for the host's.
// clang-format off
#define RESULTS(X)                                                             \
  X(F(sin)(x), 5) X(F(cos)(x), 5) X(F(tan)(x), 6)                              \
  X(F(asin)(x), 5) X(F(acos)(x), 5) X(F(atan)(x), 6) X(F(atan2)(x, y), 7)      \
  X(F(sinh)(x), 5) X(F(cosh)(x), 5) X(F(tanh)(x), 6)                           \
  X(F(asinh)(x), 5) X(F(acosh)(x), 5) X(F(atanh)(x), 6)                        \
  X(F(exp)(x), 4) X(F(exp2)(x), 4) X(F(exp10)(x), 4) X(F(expm1)(x), 4)         \
  X(F(log)(x), 4) X(F(log2)(x), 4) X(F(log10)(x), 4) X(F(log1p)(x), 3)         \
  X(F(sqrt)(x), 4) X(F(cbrt)(x), 3) X(F(pow)(x, y), 17) X(F(hypot)(x, y), 5)   \
  X(F(erf)(x), 17) X(F(erfc)(x), 17)                                           \
  X(F(tgamma)(modest), 17) X(F(lgamma)(F(fabs)(modest) + 3), 17)               \
  X(F(floor)(x), 0) X(F(ceil)(x), 0) X(F(trunc)(x), 0) X(F(round)(x), 0)       \
  X(F(rint)(x), 0) X(F(nearbyint)(x), 0)                                       \
  X(F(lrint)(modest), 0) X(F(llrint)(modest), 0)                               \
  X(F(lround)(modest), 0) X(F(llround)(modest), 0)                             \
  X(F(fabs)(x), 0) X(F(copysign)(x, y), 0) X(F(fdim)(x, y), 0)                 \
  X(F(fmin)(x, y), 1) X(F(fmax)(x, y), 1) X(F(fma)(x, y, x), 0)                \
  X(F(fmod)(modest, y), 0) X(F(remainder)(modest, y), 0)                       \
  X(rest, 0) X(isnan(rest) ? 0 : quotient, 0)                                  \
  X(F(frexp)(x, &exponent), 0) X(isfinite(x) ? exponent : 0, 0)                \
  X(F(modf)(x, &whole), 0) X(whole, 0) X(sine, 5) X(cosine, 5)                 \
  X(F(ilogb)(x), 0) X(F(logb)(x), 0) X(F(ldexp)(x, n), 0)                      \
  X(F(scalbn)(x, n), 0) X(F(scalbln)(x, n * (LONG_MAX / 64)), 0)               \
  X(F(nextafter)(x, y), 0) X(F(nexttoward)(x, y), 0) X(F(nan)(""), 0)          \
  X(fpclassify(x), 0) X(!isnormal(x), 0) X(!isinf(x), 0) X(!signbit(x), 0)     \
  X(isunordered(x, y), 0) X(islessgreater(x, y), 0)
// clang-format on

#define DESCRIBE(expression, ulps) {#expression, ulps},
static const struct {
  const char *text;
  int ulps;
} results[] = {RESULTS(DESCRIBE)};

static const REAL inputs[] = {0,   -0.0, 1e-20, 0.3,  0.5,      -0.5,     1,
                              -1,  2.5,  -3.5,  7,    -20.25,   1234.5,   1e30,
                              NAN, 60.1, 1.001, -1e9, INFINITY, -INFINITY};

enum {
  INPUTS = sizeof inputs / sizeof *inputs,
  CASES = INPUTS * INPUTS,
  COUNT = sizeof results / sizeof *results
};

static void evaluate(int i, REAL *out) {
  REAL x = inputs[i % INPUTS], y = inputs[i / INPUTS];
  REAL modest = F(fabs)(x) < 25 ? x : 9.75f, whole, sine, cosine;
  int n = i % 19 - 9, exponent, quotient;
  REAL rest = F(remquo)(modest, y, &quotient);
  F(sincos)(x, &sine, &cosine);
#define STORE(expression, ulps) *out++ = expression;
  RESULTS(STORE)
}

int main(void) {
  static REAL got[CASES][COUNT];
#pragma kfe parallel
  for (int i = 0; i < CASES; i++)
    evaluate(i, got[i]);

  for (int i = 0; i < CASES; i++) {
    REAL wanted[COUNT];
    evaluate(i, wanted);
    for (int r = 0; r < COUNT; r++)
      if (!isClose(got[i][r], wanted[r], results[r].ulps, wanted[r]))
        printf("x = %g, y = %g: %s is %.17g, not %.17g\n", inputs[i % INPUTS],
               inputs[i / INPUTS], results[r].text, got[i][r], wanted[r]);
  }
  printf("compared %d results\n", CASES * COUNT);
}
