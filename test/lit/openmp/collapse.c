// The body's own `x + 1` is not mistaken for the step of the flat counter.
// RUN: clang %s -o %t.plain && %t.plain > %t.want
// RUN: kfe-cc -O2 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require %t | diff %t.want -
// RUN: env KFE_OFFLOAD=off %t | diff %t.want -

#include <stdio.h>

unsigned cells[64];

__attribute__((noinline)) void fill(void) {
#pragma omp parallel for collapse(2)
  for (int i = 0; i < 7; i++)
    for (int j = 0; j < 5; j++)
      cells[(i * 5 + j) + 1] = i * 100 + j;
}

int main(void) {
  fill();
  for (int i = 0; i < 64; i++)
    printf("%u\n", cells[i]);
}
