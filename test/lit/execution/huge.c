// More than 2^32 iterations, over an array of more than 4 GiB.

// REQUIRES: huge
// RUN: clang -O2 %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include "support.h"
#include <stdlib.h>

int main(void) {
  long n = (1l << 32) + 12345, sum = 0;
  unsigned char *bytes = calloc(n + 1, 1);
#pragma kfe parallel
  for (long i = 0; i < n; i++) {
    bytes[i] = i ^ i >> 27;
    sum += i >> 20;
  }
  PRINT(sum);
  printDigest("bytes", bytes, n + 1);

  unsigned long mixed = 0;
#pragma kfe parallel collapse(2)
  for (int row = 0; row < 50000; row++)
    for (int column = 0; column < 50000; column++)
      mixed += row ^ column;
  PRINT(mixed);
}
