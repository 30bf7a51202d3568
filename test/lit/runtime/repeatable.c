// Where host and device round otherwise, neither a cache nor a clock decides.
// Nor does the side of an exact loop, which they may decide.
//
// RUN: kfe-cc -O2 %s -o %t -lm
// DEFINE: %{memory} = auto
// DEFINE: %{run} = env XDG_CACHE_HOME=%t.cache KFE_MEMORY=%{memory} %t
// DEFINE: %{check} = rm -rf %t.cache && %{run} > %t.cold && \
// DEFINE:   env KFE_OFFLOAD=prefer %{run} > %t.device && not diff -q %t.cold %t.device && \
// DEFINE:   env KFE_OFFLOAD=off %{run} > %t.host && not diff -q %t.cold %t.host && \
// DEFINE:   %{run} | diff %t.cold - && env KFE_PROFILE=%t.json %{run} | diff %t.cold -
// RUN: %{check}
// REDEFINE: %{memory} = copy
// RUN: %{check}

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc << 18;
  float *x = malloc(n * sizeof *x);
  for (int i = 0; i < n; i++)
    x[i] = 1.f / (i + 1);
  for (int step = 0; step < 200; step++) {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      for (int k = 0; k < 30 * argc; k++)
        x[i] = x[i] * 0.9f + i % 7;
    float large = 0, small = 0;
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      large += expf(-x[i] / 70) * logf(x[i] + step + 1);
    if (step % 16 == 0)
      x[step] = large / n;
#pragma kfe parallel
    for (int i = 0; i < 1000; i++)
      small += x[i] / (step + 3);
    printf("%a %a\n", large, small);
  }
}
