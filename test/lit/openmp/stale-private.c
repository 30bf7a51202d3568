// A private variable that keeps the last iteration's value depends on threads.
// One that is assigned whenever it is used does not.
// RUN: kfe-cc -O1 --offload-openmp %s -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env OMP_NUM_THREADS=2 %t | FileCheck %s --check-prefix=RESULT

#include <stdio.h>

enum { N = 1 << 20 };
static int marks[N];

void assigned(int n, int m, const int *x, int *y) {
  int half, last;
#pragma omp parallel for private(half, last)
  for (int i = 0; i < n; i++) {
    if (x[i] > 0)
      half = x[i] / 2;
    for (int k = 0; k < m; k++)
      last = x[k] + i;
    y[i] = last;
    if (x[i] > 1)
      y[i] += half;
  }
}

int main(void) {
  int mark;
#pragma omp parallel for private(mark) schedule(static)
  // CHECK: private.c:[[#@LINE-1]]:1: warning: kfe: {{.*}} 'mark' is carried
  for (int i = 0; i < N; i++) {
    if (i % 4 == 0)
      mark = i;
    marks[i] = mark;
  }
  printf("%d %d\n", marks[7], marks[N - 1]);
  // RESULT: 4 1048572
}
