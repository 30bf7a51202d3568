// Extrema that C compares in a wider type, and loops that LLVM could fold away.
// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include <stdio.h>

enum { N = 300 };

int main(void) {
  static int values[N];
  for (int i = 0; i < N; i++)
    values[i] = i * 7919 % 100003;
  unsigned char brightest = 0;
  short lowest = 9999;
  float nearest = 1e30f;
  int where = -1, total = 4;
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    unsigned char byte = (unsigned char)values[i];
    short half = (short)values[i];
    WIDEST distance = (WIDEST)values[i] / 7 + 1;
    if (byte > brightest)
      brightest = byte;
    if (half < lowest) {
      lowest = half;
      where = i;
    }
    if (distance < nearest)
      nearest = (float)distance;
  }
#pragma kfe parallel
  for (int i = 0; i < 1; i++)
    total += values[i + 1];
#pragma kfe parallel
  for (unsigned i = 0; i < 1; i++)
    total *= 3;
#pragma kfe parallel
  for (int i = 0; i < 0; i++)
    total = 0;
  int capped = 9, first = -1, raised = 2, latest = -1;
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    if (5 < capped)
      capped = 5, first = i;
    if (7 >= raised)
      raised = 7, latest = i;
  }
  printf("%d %d %d %d\n", capped, first, raised, latest);
  printf("%d %d %d %.3f %d\n", brightest, lowest, where, nearest, total);
}
