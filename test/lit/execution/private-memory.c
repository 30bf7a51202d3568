// Private arrays too big for a work-item's stack, beside globals of each kind.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include "support.h"

enum { N = 40, SLOTS = 1 << 18 };

static const unsigned char strides[] = {3, 5, 11, 17, 29};
static struct {
  unsigned seed;
  int rounds;
} settings;
unsigned results[N];

static void walk(unsigned *table, unsigned from, unsigned stride) {
  for (int round = 0; round < settings.rounds; round++)
    table[(from + round * stride * 4099) % SLOTS] = from ^ round;
}

NOINLINE static void fill(void) {
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    unsigned table[SLOTS];
    unsigned from = settings.seed + i, stride = strides[i % 5];
    walk(table, from, stride);
    for (int round = settings.rounds; round-- > 0;)
      results[i] =
          results[i] * 31 + table[(from + round * stride * 4099) % SLOTS];
  }
}

int main(void) {
  for (settings.rounds = 1; settings.rounds < 100; settings.rounds *= 7) {
    settings.seed = randomBelow(SLOTS);
    fill();
    PRINT_ARRAY(results);
  }
}
