// Complex arithmetic and all of <complex.h>, on branch cuts, infinities and
// ordinary values, against the host's.

// RUN: clang -DREAL=float %{expect}
// RUN: kfe-cc -DREAL=float -O2 %{flags} %s -lm -o %t && %{gpu} %t %{same}
// RUN: %if double %{ kfe-cc -DREAL=double -O0 %{flags} %s -lm -o %t %}
// RUN: %if double %{ %{gpu} %t %{same} %}

#include "accuracy.h"
#include <complex.h>
#include <stdio.h>

typedef REAL complex Complex;

// clang-format off
#define RESULTS(X)                                                             \
  X(z * w) X(z / w) X(w / z) X(F(conj)(z)) X(F(cproj)(z)) X(F(cabs)(z))        \
  X(F(carg)(z)) X(F(cexp)(z)) X(F(clog)(z)) X(F(csqrt)(z)) X(F(cpow)(w, w))    \
  X(F(csin)(z)) X(F(ccos)(z)) X(F(ctan)(z))                                    \
  X(F(csinh)(z)) X(F(ccosh)(z)) X(F(ctanh)(z))                                 \
  X(F(casin)(z)) X(F(cacos)(z)) X(F(catan)(z))                                 \
  X(F(casinh)(z)) X(F(cacosh)(z)) X(F(catanh)(z))
// clang-format on

#define DESCRIBE(expression) #expression,
static const char *const results[] = {RESULTS(DESCRIBE)};

static const REAL parts[] = {0,   -0.0, 1e-9, 0.6,  -0.8,     1,         -1,
                             2.5, -7,   89,   1e25, INFINITY, -INFINITY, NAN};

enum {
  PARTS = sizeof parts / sizeof *parts,
  CASES = PARTS * PARTS,
  COUNT = sizeof results / sizeof *results,
  ULPS = 24
};

static void evaluate(int i, Complex *out) {
  Complex z = __builtin_complex(parts[i % PARTS], parts[i / PARTS]);
  Complex w = __builtin_complex((REAL)(i % 7 - 3) / 2, (REAL)(i % 4) + 0.25f);
#define STORE(expression) *out++ = expression;
  RESULTS(STORE)
}

int main(void) {
  static Complex got[CASES][COUNT];
#pragma kfe parallel
  for (int i = 0; i < CASES; i++)
    evaluate(i, got[i]);

  for (int i = 0; i < CASES; i++) {
    Complex wanted[COUNT];
    evaluate(i, wanted);
    for (int r = 0; r < COUNT; r++) {
      REAL re = creal(wanted[r]), im = cimag(wanted[r]);
      REAL scale = fmax(isinf(re) ? 0 : fabs(re), isinf(im) ? 0 : fabs(im));
      if (!isClose(creal(got[i][r]), re, ULPS, scale) ||
          !isClose(cimag(got[i][r]), im, ULPS, scale))
        printf("z = %g%+gi: %s is %.9g%+.9gi, not %.9g%+.9gi\n",
               parts[i % PARTS], parts[i / PARTS], results[r], creal(got[i][r]),
               cimag(got[i][r]), re, im);
    }
  }
  printf("compared %d results\n", CASES * COUNT);
}
