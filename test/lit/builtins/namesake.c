// A function with a library function's name but another type is the user's own.

// RUN: kfe-cc -O2 -fno-builtin -c %s -o %t.o 2>&1 | FileCheck %s

int finite(int limit);
float cbrtf(float);

void count(int n, int *a) {
  // CHECK: namesake.c:{{.*}}warning:{{.*}}finite
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    a[i] = finite(i);
}

// CHECK-NOT: warning:
void roots(int n, float *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    a[i] = cbrtf(a[i]);
}
