// A clause on one member says nothing of its neighbours.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}
// RUN: kfe-cc -O0 %{flags} %s -o %t && %{check}

#include "support.h"

enum { N = 600, BINS = 8 };

struct Tally {
  int before[N];
  int bins[BINS];
  int after[N];
};
static struct Tally global;

NOINLINE static void throughPointer(struct Tally *t, int n) {
#pragma kfe parallel reduction(+ : t->bins[0 : BINS])
  for (int i = 0; i < n; i++) {
    t->bins[t->before[i] % BINS] += i;
    t->after[i] = t->before[i] + 1;
  }
#pragma kfe parallel in(t->before[0 : n])
  for (int i = 1; i <= n; i++)
    t->after[i - 1] += t->before[n - i] + t->bins[i % BINS];
}

NOINLINE static void inGlobal(int n) {
#pragma kfe parallel reduction(max : global.bins)
  for (int i = 0; i < n; i++) {
    if (global.after[i] > global.bins[i % BINS])
      global.bins[i % BINS] = global.after[i];
    global.before[i] -= 3;
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    global.before[i] = randomBelow(1 << 20);
  throughPointer(&global, N);
  printDigest("pointer", &global, sizeof global);
  inGlobal(N);
  printDigest("global", &global, sizeof global);
}
