// A device need take only 1024 bytes of arguments. Both the scalars and the
// arrays of this loop need more.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include "support.h"
#include <stdlib.h>

#define FOUR(X, id) X(id##0) X(id##1) X(id##2) X(id##3)
#define SIXTEEN(X, id)                                                         \
  FOUR(X, id##0) FOUR(X, id##1) FOUR(X, id##2) FOUR(X, id##3)
#define FORTY_EIGHT(X, id) SIXTEEN(X, id##0) SIXTEEN(X, id##1) SIXTEEN(X, id##2)
#define ALL(X) FORTY_EIGHT(X, a) FORTY_EIGHT(X, b) FORTY_EIGHT(X, c)

enum { N = 70 };

NOINLINE static int *newColumn(void) {
  int *column = malloc(N * sizeof(int));
  for (int i = 0; i < N; i++)
    column[i] = randomBelow(1000);
  return column;
}

#define DECLARE(id)                                                            \
  long weight_##id = randomBelow(1000);                                        \
  int *column_##id = newColumn();
#define TERM(id) +(weight_##id ^ column_##id[i])

int main(void) {
  static long sums[N];
  ALL(DECLARE)
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    sums[i] = ALL(TERM);
  PRINT_ARRAY(sums);
}
