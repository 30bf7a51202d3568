// Under `auto`, a CPU device takes an imported loop only where it can keep up
// with libomp. The others stay on threads, silently, and `require` takes all.
// RUN: kfe-cc -O1 --offload-openmp %s -o %t -lm
// RUN: env KFE_PROFILE=%t.json %t 2>&1 | FileCheck %s --implicit-check-not=kfe:
// RUN: %{profile} \
// RUN:   '[l["device_runs"] > l["host_runs"] for l in loops] == [True] + [False] * 6 + [True] * 2'
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// CHECK: 400 0 400 4 43390 400 1.49 0.49 blocktime kept

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc << 20, large = argc << 22, blocktime = kmp_get_blocktime();
  float *x = calloc(large, sizeof *x), *y = calloc(n, sizeof *y);
  float **rows = calloc(n, sizeof *rows), *cells = calloc(n, sizeof *cells);
  for (int i = 0; i < n; i++)
    rows[i] = cells + i;
#pragma omp parallel
  rand();

  for (int step = 0; step < 4; step++) {
#pragma omp parallel for
    for (int i = 0; i < large; i++)
      for (int k = 0; k < argc; k++)
        x[i] += 100 + y[k];
  }
  // Too small for a wait at each launch.
  float total = 0;
  for (int step = 0; step < 400; step++) {
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++)
      total += y[i] * y[i];
  }
  for (int step = 0; step < 4; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      rows[i][0] += x[i] / 4;
  }
  float row = cells[1];
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    y[i] = powf(x[i] / 200, x[i + 1] / 200);
  // Most lanes would soon have left the inner loop.
  int primes = 0;
#pragma omp parallel for reduction(+ : primes)
  for (int i = 2; i < n / 2; i++) {
    int k = 2;
    while (k * k <= i && i % k != 0)
      k++;
    primes += k * k > i;
  }
  // One lane's `sinf` would hold up the others.
#pragma omp parallel for
  for (int i = 0; i < large; i++)
    if (x[i] < 0)
      x[i] = sinf(x[i]);
  // Without lanes, a kernel has nothing to pay its inspector with.
  int *start = calloc(n + 1, sizeof *start);
  for (int i = 0; i <= n; i++)
    start[i] = i / 2;
  for (int step = 0; step < 200; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = start[i]; k < start[i + 1]; k++)
        sum += x[start[k]];
      cells[i] = sum;
    }
  }
  // With lanes that the host's code lacks, even a single launch can.
  float *growth = calloc(n, sizeof *growth);
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    growth[i] = expf(x[start[i]] / 1000);
  // So can one whose lanes are iterations of the same kind.
  int *kind = calloc(n, sizeof *kind);
  float *decay = calloc(n, sizeof *decay);
  for (int i = 0; i < n; i++)
    kind[i] = i % 3;
#pragma omp parallel for
  for (int i = 0; i < n / 16; i++) {
    int own = kind[i];
    float level = x[i] / 400;
    for (int near = own; near < 2 * own + 2; near++)
      for (int k = start[near]; k < start[near + 16]; k++)
        level = expf(-level * growth[k]);
    decay[i] = level;
  }
  printf("%g %g %g %.3g %d %g %.3g %.2g blocktime %s\n", x[1], total, row, y[1],
         primes, cells[1], growth[1], decay[1],
         kmp_get_blocktime() == blocktime ? "kept" : "lost");
}
