// Kernels fold copies of a section in 64 bits at most, which would lose carries.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %s -o %t 2>&1 | FileCheck %s
// RUN: env KFE_OFFLOAD=prefer %t %{same}

#include <stdio.h>

int main(void) {
  __int128 sums[4] = {0};
  // CHECK: warning: {{.*}} whose elements have 128 bits
#pragma kfe parallel reduction(+ : sums[0 : 4])
  for (int i = 0; i < 100000; i++)
    sums[i % 4] += (__int128)i << 60;
  printf("%llx %llx\n", (long long)(sums[1] >> 64), (long long)sums[1]);
}
