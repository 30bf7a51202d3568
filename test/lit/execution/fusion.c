// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}
// RUN: env KFE_PROFILE=%t.json %{gpu} %t && FileCheck %s < %t.json

// One launch for the first call, and three for each of the others.
// CHECK: "kernel_launches": 7

#include <stdio.h>

enum { N = 301 };

static unsigned chain(int n, int m, unsigned *a, const unsigned *view,
                      unsigned *c) {
  unsigned total = 1;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    a[i] = a[i] * 3 + i;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    c[i] ^= view[i] + n;
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    total += c[i] * (a[i] >> 1);
  return total;
}

int main(void) {
  static unsigned a[N + 1], c[N + 1];
  printf("in place %u\n", chain(N, N, a, a, c));
  printf("neighbour %u\n", chain(N, N, a, a + 1, c));
  printf("shorter %u\n", chain(N, N - 9, a, a, c));
}
