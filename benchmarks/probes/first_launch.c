// Prints the milliseconds from a cold process to a first loop's result.

#include "clock.h"

#include <stdio.h>

int squares[1000];

int main(void) {
  double start = milliseconds();
#pragma kfe parallel
  for (int i = 0; i < 1000; i++)
    squares[i] = i * i;
  printf("%f\n", milliseconds() - start);
  return squares[999] != 999 * 999;
}
