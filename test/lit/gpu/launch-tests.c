// Where the test at the launch fails, a plain kernel runs: for an inner loop that
// is not parallel after all, a level that would be mostly empty, and an offset
// that needs more than 32 bits.

// RUN: %{build}
// RUN: %{posed} %t %{same}
// RUN: grep ^kernel %t.log | FileCheck %s

#include "loops.h"
#include <stdint.h>

static void shifted(int n, int by, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 100; j++)
      a[i * 300 + j + by] += a[i * 300 + j];
}

static void sparse(int n, int every, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (i % every == 0)
      for (int j = 0; j < n; j++)
        a[i * n + j] *= 7;
}

static void far(int n, long offset, unsigned *a) {
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[offset + i * n + j] += j;
}

int main(void) {
  enum { N = 300 };
  unsigned *a = numbers(N * N);
  // CHECK: shifted_{{[0-9]+}}_gpu {{[0-9]}}
  // CHECK-NEXT: shifted_{{[0-9]+}}_gpu_plain
  shifted(N, 100, a);
  shifted(N, 40, a);
  // CHECK-NEXT: sparse_{{[0-9]+}}_gpu {{[0-9]}}
  // CHECK-NEXT: sparse_{{[0-9]+}}_gpu_plain
  sparse(N, 2, a);
  sparse(N, 100, a);
  // CHECK-NEXT: far_{{[0-9]+}}_gpu {{[0-9]}}
  // CHECK-NEXT: far_{{[0-9]+}}_gpu_plain
  far(N, 0, a);
  far(N, 1L << 32, (unsigned *)((uintptr_t)a - (sizeof *a << 32)));
  show(N * N, a);
}
