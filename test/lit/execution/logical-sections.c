// `&&` and `||` turn a true element into 1, but only one that they touch.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include <stdio.h>

enum { N = 500, BINS = 21 };

int main(void) {
  int any[BINS];
  char all[BINS];
  for (int k = 0; k < BINS; k++)
    any[k] = all[k] = (char)(k % 4 * 5);
#pragma kfe parallel reduction(|| : any) reduction(&& : all)
  for (int i = 0; i < N; i++) {
    int k = i % 10 * 2 + (i > 400);
    if (k % 7 == 6)
      continue;
    any[k] = any[k] || i == 404;
    all[k] = (char)(all[k] && i != 33);
  }
  for (int k = 0; k < BINS; k++)
    printf("%d %d\n", any[k], all[k]);
}
