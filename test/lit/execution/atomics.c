// Every form of atomic update, on every type.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -lm -o %t && %{check}

#include "support.h"
#include <math.h>

#define ATOMIC _Pragma("kfe atomic")

// Each form has an element of its own, since they do not commute.
#define ARITHMETIC(type, x, e)                                                 \
  ATOMIC x[0] += e;                                                            \
  ATOMIC x[1] -= e;                                                            \
  ATOMIC x[2] *= e % 2 ? -1 : 1;                                               \
  ATOMIC x[3]++;                                                               \
  ATOMIC x[4]--;                                                               \
  ATOMIC x[5] = x[5] + e;                                                      \
  ATOMIC if ((type)e < x[6]) x[6] = (type)e;                                   \
  ATOMIC if ((type)e > x[7]) x[7] = (type)e;

#define BITWISE(x, e)                                                          \
  ATOMIC x[8] &= e | 16;                                                       \
  ATOMIC x[9] |= e & 0x505;                                                    \
  ATOMIC x[10] ^= e;

enum { N = 333, FORMS = 11 };

static int ints[FORMS], halved = 1 << 20, drawn[N + 1], cursor;
// The one implementation without `double` also lacks 64-bit atomics.
typedef typeof(_Generic((WIDEST)0, double: 0ul, float: 0u)) Long;
static Long longs[FORMS], offsets[3 * N + 1], end;
static float floats[FORMS];
static WIDEST widest[FORMS];

NOINLINE static void update(int n, const int *values) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int e = values[i];
    ARITHMETIC(int, ints, e)
    ARITHMETIC(Long, longs, e)
    ARITHMETIC(float, floats, e)
    ARITHMETIC(WIDEST, widest, e)
    BITWISE(ints, e)
    BITWISE(longs, e)
    ATOMIC floats[8] = fminf(floats[8], e);
    ATOMIC floats[9] = fmaxf(floats[9], e);
    if (i % 50 == 0) {
      ATOMIC halved /= 2;
    }

    // Which iteration captures which value is open; the set of values is not.
    int ticket;
    Long offset;
    ATOMIC ticket = cursor++;
    ATOMIC offset = end += 3;
    drawn[ticket] = 1;
    offsets[offset] = offset;
  }
}

int main(void) {
  int values[N];
  for (int i = 0; i < N; i++)
    values[i] = (int)randomBelow(2000) - 1000;
  for (int form = 0; form < FORMS; form++)
    widest[form] = floats[form] = longs[form] = ints[form] = 17;
  update(N, values);
  for (int i = 0; i < FORMS; i++)
    printf("%d %lu %g %g\n", ints[i], (unsigned long)longs[i], floats[i],
           widest[i]);
  PRINT(halved), PRINT(cursor), PRINT(end);
  PRINT_ARRAY(drawn), PRINT_ARRAY(offsets);
}
