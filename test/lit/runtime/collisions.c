// Subscripts that take several iterations to one element never race.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t 2> %t.err | diff %t.expected -
// RUN: FileCheck %s --implicit-check-not=kfe: < %t.err
// RUN: %{profile} '[l["device_runs"] for l in loops] == [0, 0, 0, 0, 0, 1, 1]'

#include "loops.h"

enum { N = 4096 };

__attribute__((noinline)) static void update(int n, int m, const unsigned *x,
                                             unsigned *y) {
  // CHECK: kfe: {{.*}}collisions.c:[[#@LINE+2]]: this loop runs on the host: {{.*}}'y'
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i / 8] += x[i];
  // CHECK: kfe: {{.*}}collisions.c:[[#@LINE+2]]: this loop runs on the host: {{.*}}'y'
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[i % m] += x[i];
  // CHECK: kfe: {{.*}}collisions.c:[[#@LINE+2]]: this loop runs on the host: {{.*}}'y'
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (x[i] > 3)
      y[i >> 2] ^= x[i];
  // CHECK: kfe: {{.*}}collisions.c:[[#@LINE+2]]: this loop runs on the host: {{.*}}'y'
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n / 2; i++)
    for (int k = 0; k < m; k++)
      y[i + k] += x[i];
  // CHECK: kfe: {{.*}}collisions.c:[[#@LINE+2]]: this loop runs on the host: {{.*}}'y'
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (i % 2 == 0)
      y[i | 3] += x[i];

  // These only look alike.
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (i % 8 == 0)
      y[i / 8] += x[i];
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[(i + m) % n] += x[i];
}

int main(int argc, char **argv) {
  unsigned *x = numbers(N), *y = numbers(N);
  update(N, 3 + argc, x, y);
  show(N, y);
}
