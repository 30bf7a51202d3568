// Iterations may store one same value, but two arrays' values differ.
// RUN: kfe-cc -O2 %s -o %t
// RUN: %{cpu} %t 100 | FileCheck %s
// RUN: %{cpu} not %t 1 2>&1 | FileCheck %s --check-prefix=OVERLAP

// CHECK: 1 2 7
// OVERLAP: 'low' and 'high' overlap

#include <stdio.h>
#include <stdlib.h>

static void mark(int n, int *low, int *high, int *seen) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    low[i] = 1;
    high[i] = 2;
    for (int k = 0; k < 3; k++)
      seen[k] = 7;
  }
}

int main(int argc, char **argv) {
  static int cells[200], seen[3];
  mark(100, cells, cells + atoi(argv[argc - 1]), seen);
  printf("%d %d %d\n", cells[99], cells[100], seen[2]);
}
