// Rows fill the device, however many loops pass over each.

// RUN: %{build}
// RUN: %{posed} %t %{same}
// RUN: grep '^kernel' %t.log | count 13
// RUN: awk '$1 == "kernel" && $3 < 132 * 256' %t.log | count 0

#include "loops.h"

#define THERE_AND_BACK(k)                                                      \
  for (int j = 1; j < n; j++)                                                  \
    b[i * n + j] += a[i * n + j - 1] * k;                                      \
  for (int j = 1; j < n; j++)                                                  \
    a[i * n + j] ^= b[i * n + j - 1] + k;

static void passes(int rows, int n, unsigned *a, unsigned *b) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    THERE_AND_BACK(3)
    THERE_AND_BACK(5)
    THERE_AND_BACK(7)
    THERE_AND_BACK(9)
    THERE_AND_BACK(11)
    THERE_AND_BACK(13)
  }
}

#define THROUGH_LINE(k)                                                        \
  for (int j = 0; j < n; j++)                                                  \
    line[j] = a[i * n + j] * k;                                                \
  for (int j = 0; j < n; j++)                                                  \
    a[i * n + j] += line[n - 1 - j];

static void lines(int rows, int n, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    unsigned line[300];
    THROUGH_LINE(3)
    THROUGH_LINE(5)
    THROUGH_LINE(7)
    THROUGH_LINE(9)
    THROUGH_LINE(11)
  }
}

int main(void) {
  enum { N = 50000 };
  unsigned *a = numbers(2 * N), *b = numbers(2 * N);
  passes(2, N, a, b);
  lines(300, 290, a);
  show(2 * N, a);
}
