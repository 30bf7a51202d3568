// RUN: kfe-cc -O2 %s -o %t
// RUN: %{cpu} %t 1000 2>&1 | FileCheck %s --check-prefix=HOLDS
// RUN: %{cpu} not --crash %t 250 2>&1 | FileCheck %s --implicit-check-not=done
// RUN: %{gpu} not --crash %t 250 2>&1 | FileCheck %s --implicit-check-not=done

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int checkedSquare(int x, int limit) {
  assert(x >= 0);
  // CHECK: assert.c:[[#@LINE+1]]{{.*}}x < limit
  assert(x < limit);
  return x * x;
}

int main(int argc, char **argv) {
  static int squares[300];
  int limit = atoi(argv[argc - 1]);
#pragma kfe parallel
  for (int i = 0; i < 300; i++)
    squares[i] = checkedSquare(i, limit);
  // HOLDS: done 89401
  fprintf(stderr, "done %d\n", squares[299]);
}
