// The first pass of a scan reads its terms early. So the host runs a launch in
// which an iteration overwrites its term before it reads it.

// RUN: kfe-cc -O2 %s -o %t
// RUN: env KFE_OFFLOAD=prefer %t 2>&1 | FileCheck %s
// CHECK: this loop runs on the host: {{.*}} overlap
// CHECK: 2003 768

#include <stdio.h>

enum { N = 2000 };
static unsigned a[N], b[N];

__attribute__((noinline)) unsigned scan(const unsigned *in, unsigned *out) {
  unsigned total = 3;
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    out[i] = total % 1000 < 500 ? total : 0;
    total += in[i];
  }
  return total;
}

int main(void) {
  for (int i = 0; i < N; i++)
    a[i] = 1;
  const unsigned apart = scan(a, b);
  printf("%u %u\n", apart, scan(a, a));
}
