// Memory from omp_target_alloc stays on the device until it is copied.
//
// RUN: clang -c %S/Inputs/unseen.c -o %t.o
// RUN: kfe-cc -O2 -Werror --offload-openmp %{flags} %s %t.o -o %t
// RUN: %{shared} %t | FileCheck %s
// RUN: %{copy} %t | FileCheck %s
// RUN: %{profile} 'bytes_to_device == 40000' 'bytes_from_device == 8'
// CHECK: 0 56 64

#include "unseen.h"
#include <omp.h>
#include <stdio.h>

enum { N = 10000 };
unsigned start[N], end[3];

int main(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  for (int i = 0; i < N; i++)
    start[i] = i;
  unsigned *cells = omp_target_alloc(sizeof start, device);
  omp_target_memcpy(cells, start, sizeof start, 0, 0, device, host);
  for (int step = 0; step < 3; step++) {
#pragma omp target teams distribute parallel for is_device_ptr(cells)
    for (int i = 0; i < N; i++)
      cells[i] *= 2;
    idle();
  }
  omp_target_memcpy(end, cells, 8, 4, 28, host, device);
  omp_target_free(cells, device);
  printf("%u %u %u\n", end[0], end[1], end[2]);
}
