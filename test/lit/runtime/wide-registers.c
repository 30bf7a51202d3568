// SSE code runs at half speed while the upper halves of the AVX registers are
// in use, so a launch must leave them clear. This one hashes its indices.

// RUN: kfe-cc -O2 --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// CHECK-COUNT-3: upper halves 0, last 1

#include <stdio.h>
#include <stdlib.h>

enum { N = 100000 };

__attribute__((noinline)) void scatter(const int *index, const float *from,
                                       float *to) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    to[index[i]] = from[i];
}

static int areUpperHalvesInUse(void) {
  unsigned long bits[2] = {0, 0};
  if (__builtin_cpu_supports("avx"))
    __asm__ volatile(".irp r, 1, 2, 3, 4, 5, 6, 7\n"
                     "vorps %%ymm\\r, %%ymm0, %%ymm0\n"
                     ".endr\n"
                     "vextractf128 $1, %%ymm0, %0"
                     : "=m"(bits)
                     :
                     : "xmm0");
  return (bits[0] | bits[1]) != 0;
}

int main(void) {
  int *index = malloc(N * sizeof *index);
  float *from = malloc(N * sizeof *from), *to = malloc(N * sizeof *to);
  for (int i = 0; i < N; i++)
    index[i] = N - 1 - i, from[i] = i + 1;
  for (int step = 0; step < 3; step++) {
    scatter(index, from, to);
    const int inUse = areUpperHalvesInUse();
    printf("upper halves %d, last %g\n", inUse, to[N - 1]);
  }
}
