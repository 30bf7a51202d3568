// Under `auto`, a CPU device takes an imported loop whose bits may differ only
// where its kernel should beat libomp's threads. The others stay, silently.
// RUN: kfe-cc -O1 --offload-openmp %s -o %t -lm
// RUN: env KFE_PROFILE=%t.json %t 2>&1 | FileCheck %s --implicit-check-not=kfe:
// RUN: %{profile} '[l["device_runs"] > 0 for l in loops] == [0, 0, 1, 1]'
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// CHECK: 0 43390 1 1 blocktime kept

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Steps = 200 };

static void decay(int n, const float *x, float *y) {
#pragma omp for
  for (int i = 0; i < n; i++)
    y[i] = expf(-x[i]) * expf(x[i] * x[i]) * (1 + logf(1 + x[i]));
}
void (*volatile orphaned)(int, const float *, float *) = decay;

int main(int argc, char **argv) {
  int n = argc << 20, blocktime = kmp_get_blocktime();
  float *x = calloc(n, sizeof *x), *y = calloc(n, sizeof *y);
  float *z = calloc(n, sizeof *z);
  // One lane's `erff` would hold up the others.
  for (int step = 0; step < Steps; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      if (x[i] < 0)
        x[i] = erff(x[i]);
  }
  // Most lanes would soon have left the inner loop.
  double primes = 0;
#pragma omp parallel for reduction(+ : primes)
  for (int i = 2; i < n / 2; i++) {
    int k = 2;
    while (k * k <= i && i % k != 0)
      k++;
    primes += k * k > i;
  }
  // Lanes that the host's code lacks win, also in a region that libomp runs.
  for (int step = 0; step < Steps; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      y[i] = expf(-x[i]) * expf(x[i] * x[i]) * (1 + logf(1 + x[i]));
  }
#pragma omp parallel
  for (int step = 0; step < Steps; step++)
    orphaned(n, x, z);
  printf("%g %g %.3g %.3g blocktime %s\n", x[1], primes, y[1], z[1],
         kmp_get_blocktime() == blocktime ? "kept" : "lost");
}
