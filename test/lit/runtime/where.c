// The profile times host runs, and names the lines that bring results back.
//
// RUN: clang -c %S/Inputs/unseen.c -o %t.o
// RUN: kfe-cc -O2 -w %{flags} %s %t.o -o %t
// RUN: %{copy} KFE_OFFLOAD=prefer %t
// RUN: %{profile} '[l["host_seconds"] >= 0.02 for l in loops] == [False, True]' \
// RUN:   '[f["bytes"] for f in fetches] == [80000, 8]'
// RUN: %{copy} KFE_OFFLOAD=prefer KFE_PROFILE=1 %t 2>&1 | FileCheck %s

#include "loops.h"
#include "unseen.h"
#include <unistd.h>

enum { N = 10000 };

int main(void) {
  unsigned *a = numbers(N);
  for (int step = 0; step < 2; step++) {
    blend(N, a, a);
    // CHECK: host ms
    // CHECK: 80000 {{.*}}where.c:[[@LINE+1]]: a call may use any memory; build with -flto
    keep(a);
    blend(1, a + 5, a + 5);
    // CHECK: 8 {{.*}}where.c:[[@LINE+1]]: host code uses the results;
    printf("%u\n", a[5]);
  }
#pragma kfe parallel
  for (int i = 0; i < 2; i++)
    usleep(10000);
}
