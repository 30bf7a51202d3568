// Running totals, at lengths around that of a block.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 -Werror %{flags} %s -o %t && %{check}

#include <stdio.h>

enum { MOST = 1700 };
static unsigned in[MOST], out[2 * MOST];
static float reals[MOST];

static void report(const char *name, int n, long result) {
  unsigned hash = 0;
  for (int i = 0; i < MOST; i++)
    hash = hash * 31 + out[i] + 3 * out[MOST + i] + (unsigned)reals[i];
  printf("%s %d: %ld %u\n", name, n, result, hash);
}

static void run(int n) {
  for (int i = 0; i < MOST; i++)
    reals[i] = (in[i] = i * 7919u % 1009) % 8;

  // Two totals of different widths, a reduction, and a counter that falls.
  long sum = 5;
  unsigned char parity = 1;
  unsigned most = 0;
  int i;
#pragma kfe parallel
  for (i = n - 1; i >= 0; i--) {
    if (in[i] % 3)
      sum -= in[i];
    parity ^= in[i];
    out[i] = sum;
    out[MOST + i] = parity;
    most = in[i] > most ? in[i] : most;
  }
  report("several", n, sum + parity + most + i);

  float before = 0;
#pragma kfe parallel
  for (float *at = reals; at != reals + n; at++) {
    const float term = *at;
    *at = before;
    before += term;
  }
  report("exclusive, in place", n, before);

  unsigned least = 500;
#pragma kfe parallel
  for (int k = 0; k < n; k += 2)
    out[k] = least = in[k] < least ? in[k] : least;
  report("minimum", n, least);

  int kept = 0;
#pragma kfe parallel
  for (int k = 0; k < n; k++)
    if (in[k] % 2)
      out[kept++] = in[k];
  report("compaction", n, kept);
}

int main(void) {
  const int lengths[] = {0, 1, 528, 529, 1056, MOST};
  for (int k = 0; k < 6; k++)
    run(lengths[k]);
}
