// A region whose loops keep running on the host goes back to one team, from its
// start or in mid-course, and takes its private state along.
// RUN: clang %s -o %t.plain && %t.plain > %t.want
// RUN: kfe-cc -O1 -g -fverify-intermediate-code -Werror --offload-openmp %s -o %t
// RUN: env OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive KFE_PROFILE=%t.json %t | diff %t.want -
// RUN: %{profile} \
// RUN:   'sorted(l["host_runs"] for l in loops) == [50, 50, 50, 60, 60]' \
// RUN:   'all("loops of its region" in l["host_reason"] for l in loops)'
// RUN: env KFE_OFFLOAD=require %t | diff %t.want -
// RUN: kfe-cc -O0 -Werror --offload-openmp %s -o %t
// RUN: env OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive %t | diff %t.want -

#include <stdio.h>

enum { SIZE = 37 };
static unsigned a[SIZE], b[SIZE];

static void steps(int count) {
  unsigned *from = a, *to = b, sum = 0, last = 0, trail = 0;
#pragma omp parallel firstprivate(from, to)
  {
    unsigned seed = 1, earlier[4];
    for (int step = 0; step < count; step++) {
#pragma omp for nowait lastprivate(last)
      for (int i = 0; i < SIZE; i++) {
        last = from[(i + 1) % SIZE] + seed + (step ? earlier[i % 4] : 0);
        to[i] = last;
      }
#pragma omp for schedule(dynamic, 2) reduction(+ : sum)
      for (int i = 0; i < SIZE; i++)
        sum += from[i] ^ i;
#pragma omp single
      trail = trail * 31 + sum + last;
#pragma omp for
      for (int i = 0; i < SIZE; i++) {
        unsigned scratch[3] = {to[i], trail, step};
        to[i] += scratch[i % 3];
      }
      unsigned *old = from;
      from = to, to = old;
      seed = seed * 5 + step;
      for (int k = 0; k < 4; k++)
        earlier[k] = seed >> k;
    }
  }
  printf("%u %u %u %u\n", sum, last, trail, a[5]);
}

static void once(unsigned k) {
#pragma omp parallel num_threads(2)
  {
#pragma omp for
    for (int i = 0; i < SIZE; i++)
      b[i] = a[i] * 3 + k;
#pragma omp for
    for (int i = 0; i < SIZE; i++)
      a[i] = b[SIZE - 1 - i];
  }
}

int main(void) {
  steps(50);
  for (unsigned k = 0; k < 60; k++)
    once(k);
  printf("%u %u\n", a[1], b[2]);
}
