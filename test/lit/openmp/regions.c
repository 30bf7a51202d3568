// Imported regions give the sequential result, on the device and on libomp.
// RUN: clang %s -o %t.plain && %t.plain > %t.want
// RUN: kfe-cc -O1 -g -fverify-intermediate-code -Werror --offload-openmp -Rpass=kfe %s -o %t 2>&1 | FileCheck %s
// RUN: env KFE_OFFLOAD=require %t | diff %t.want -
// RUN: env KFE_OFFLOAD=off OMP_NUM_THREADS=3 %t | diff %t.want -
// RUN: kfe-cc -O0 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=off OMP_NUM_THREADS=4 %t | diff %t.want -

#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 23, COLUMNS = 17, SIZE = ROWS * COLUMNS };
static unsigned first[SIZE], second[SIZE];

static void halve(int n, const unsigned *from, unsigned *to) {
#pragma omp for schedule(guided) nowait
  for (int i = 0; i < n; i++)
    to[i] = from[(i + 1) % n] / 2 + i;
}

// A sequential loop around an orphaned loop, a reduction and a pointer swap.
static unsigned steps(int n, unsigned *now, unsigned *next) {
  unsigned total = 0, history = 0;
#pragma omp parallel num_threads(3)
  for (int step = 0; step < 4; step++) {
    halve(n, now, next);
#pragma omp barrier
#pragma omp for reduction(+ : total) schedule(static, 5)
    for (int i = step; i < n; i++)
      total += next[i] * step;
#pragma omp master
    history = history * 31 + total;
#pragma omp barrier
#pragma omp single
    {
      unsigned *old = now;
      now = next, next = old;
    }
  }
  return history;
}

static void clauses(int rows, int columns, int bins) {
  int r, c, scratch[3], weights[3] = {3, 5, 7};
  unsigned last, peaks[8] = {0, 0, 5000};
  // CHECK-DAG: kernel '{{[a-z]+}}_[[@LINE+1]]' with 2 parallel levels
#pragma omp parallel for collapse(2) schedule(monotonic : dynamic, 3)          \
    private(scratch) firstprivate(weights) lastprivate(r, c, last)             \
    reduction(max : peaks[1 : bins])
  for (r = rows - 1; r > 0; r -= 2)
    for (c = 1; c < columns; c++) {
      for (int k = 0; k < 3; k++)
        scratch[k] = weights[(k + c) % 3] * r;
      last = first[r * columns + c] = scratch[c % 3] + c / 4;
      if (last > peaks[1 + c % 4])
        peaks[1 + c % 4] = last;
    }
  printf("%d %d %u %u %u %u\n", r, c, last, peaks[1], peaks[2], peaks[5]);
}

static long teams(int rows, int columns) {
  long sum = 1;
  // CHECK-DAG: kernel '{{[a-z]+}}_[[@LINE+1]]' with 2 parallel levels
#pragma omp target teams distribute parallel for collapse(2) num_teams(2)      \
    num_threads(2) schedule(static, 1) map(tofrom : sum) reduction(+ : sum)
  for (int r = 0; r < rows; r++)
    for (int c = 0; c < columns; c++)
      sum += first[r * columns + c] * (c + 1);
  return sum;
}

static void buffers(int n) {
#pragma omp parallel
  {
    unsigned *pair = malloc(2 * sizeof *pair);
    // The user's own division of the counter is no `collapse`.
    // CHECK-DAG: kernel 'buffers_[[@LINE+1]]' with 1 parallel level
#pragma omp for
    for (int i = 0; i < n; i++) {
      pair[0] = i, pair[1] = first[i];
      first[i] += pair[first[i] & 1];
#pragma omp atomic write
      second[i / 2] = i / 2 + 5;
    }
    free(pair);
  }
}

int main(void) {
  clauses(ROWS, COLUMNS, 4);
  printf("%u\n", steps(SIZE, first, second));
  printf("%u\n", steps(0, first, second));
  buffers(SIZE);
  printf("%u\n", second[7]);
  printf("%ld\n", teams(ROWS, COLUMNS));
}
