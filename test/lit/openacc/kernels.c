// In `kernels`, a loop goes to the device only with a proof.

// RUN: clang -O2 -w %s -o %t && %t > %t.expected
// RUN: kfe-cc -O2 -Werror --offload-openacc -Rpass=kfe -Rpass-missed=kfe %s -o %t 2> %t.remarks
// RUN: grep -E 'extracted kernel|keeps its order' %t.remarks | FileCheck %s
// RUN: env KFE_OFFLOAD=require KFE_PROFILE=%t.json %t 2>&1 | diff %t.expected -
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t 2>&1 | diff %t.expected -
// RUN: python3 -c 'import json; loops = json.load(open("%t.json"))["loops"]; \
// RUN:   runs = [(l["device_runs"], l["host_runs"]) for l in loops]; \
// RUN:   assert runs == [(3, 0), (59, 0), (1, 1), (1, 1)], runs'

#include <stdio.h>

enum { N = 60 };
static unsigned grid[N * N], slots[N * N];

static void sweeps(int n, unsigned *a) {
#pragma acc kernels
  {
    // CHECK: :[[#@LINE+1]]:{{.*}} keeps its order
    for (int step = 0; step < 3; step++)
      // CHECK: :[[#@LINE+1]]:{{.*}} extracted
      for (int i = 0; i < n * n; i++)
        a[i] = a[i] * 5 + i + step;
    // CHECK: :[[#@LINE+1]]:{{.*}} keeps its order
    for (int i = 1; i < n; i++)
      // CHECK: :[[#@LINE+1]]:{{.*}} extracted
      for (int j = 0; j < n; j++)
        a[i * n + j] += a[(i - 1) * n + j];
    // CHECK: :[[#@LINE+1]]:{{.*}} keeps its order
    for (int i = 1; i < n; i++)
      a[i] ^= a[i - 1];
  }
}

static void shift(int n, int by, unsigned *a) {
#pragma acc parallel loop auto
  for (int i = 0; i < n; i++)
    a[i + by] = a[i] * 3;
}

static void scatter(int n, const unsigned *to, unsigned *a) {
#pragma acc kernels loop gang vector
  for (int i = 0; i < n; i++)
    a[to[i]] = a[to[i]] * 7 + i;
}

int main(void) {
  sweeps(N, grid);
  shift(1000, 1000, grid);
  shift(1000, 10, grid);
  for (int period = N * N; period > 0; period -= N * N - 7) {
    for (int i = 0; i < N * N; i++)
      slots[i] = i * 11 % period;
    scatter(N * N, slots, grid);
  }
  unsigned hash = 0;
  for (int i = 0; i < N * N; i++)
    hash = hash * 31 + grid[i];
  printf("%u\n", hash);
}
