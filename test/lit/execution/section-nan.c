// A NaN that a section's comparison takes has the effect that it has in order.

// RUN: clang -O2 %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_SCHEDULE=gpu %t | diff %t.expected -
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t | diff %t.expected -
// RUN: %{profile} '[l["host_runs"] for l in loops] == [1, 0]'

#include "support.h"
#include <math.h>

enum { N = 3000 };
float x[N];

__attribute__((noinline)) void run(void) {
  float takes[4] = {NAN, 0, 0, 0}, ignores[4] = {NAN, 0, 0, 0};
#pragma kfe parallel reduction(max : takes[0 : 4])
  for (int i = 0; i < N; i++)
    takes[i % 4] = takes[i % 4] > x[i] ? takes[i % 4] : x[i];
#pragma kfe parallel reduction(max : ignores[0 : 4])
  for (int i = 0; i < N; i++)
    if (x[i] > ignores[i % 4])
      ignores[i % 4] = x[i];
  for (int k = 0; k < 4; k++)
    PRINT(takes[k]), PRINT(ignores[k]);
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = N - i;
  run();
  x[1001] = x[N - 4] = NAN;
  run();
}
