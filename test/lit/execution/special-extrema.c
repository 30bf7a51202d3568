// A minimum or maximum treats NaNs and signed zeros as its comparison does.
// Where that depends on the order, the host runs the launch again.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include "support.h"
#include <math.h>

enum { N = 777 };
static float x[N];

NOINLINE static void extrema(int n) {
  float skips = -1, takes = -1, function = -1;
  int at = -1;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (x[i] > skips)
      skips = x[i], at = i;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    takes = takes > x[i] ? takes : x[i];
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    function = fmaxf(function, x[i]);
  printf("%g at %d, %g, %g\n", skips, at, takes, fabsf(function));
}

// The host must start again from the old counts.
NOINLINE static void inPlace(int n) {
  static int counts[N];
  float takes = -1;
  int at = -1, total = 0;
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    if (i % 3)
      counts[i] += i;
    if (!(x[i] <= takes))
      takes = x[i], at = i;
  }
  for (int i = 0; i < n; i++)
    total += counts[i];
  printf("%g at %d, %d\n", takes, at, total);
}

static void fill(void) {
  for (int i = 0; i < N; i++)
    x[i] = randomBelow(1000) - (float)i;
}

int main(void) {
  int places[] = {0, 300, N - 2, N - 1};
  for (int k = 0; k < 4; k++) {
    fill();
    inPlace(N);
    x[places[k]] = NAN;
    inPlace(N);
    extrema(N);
  }
  for (int i = 0; i < N; i++)
    x[i] = NAN;
  extrema(N);
  for (int k = 0; k < 4; k++) {
    for (int i = 0; i < N; i++)
      x[i] = i == places[k] ? 0.0f : -0.0f;
    extrema(N);
  }
  fill();
  x[9] = INFINITY;
  extrema(N);
}
