// Private copies start at -0.0, and any other value, negative too, is folded in.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include <stdio.h>

enum { N = 4000, BINS = 24 };

int main(void) {
  static float balance[BINS];
#pragma kfe parallel reduction(+ : balance)
  for (int i = 0; i < N; i++)
    balance[i % 20] += (float)(i % 20 - 12);
  for (int k = 0; k < BINS; k++)
    printf("%g\n", balance[k]);
}
