// Ten thousand rows take a few transfers and one inspection, and what lies
// between them is left alone.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{profile} 'transfers < 10' 'loops[0]["inspections"] == 1'

#include "loops.h"

enum { Rows = 10000 };

int main(void) {
  unsigned onStack[8] = {1, 2, 3};
  static unsigned *row[Rows], *between[Rows];
  for (int r = 0; r < Rows; r++) {
    row[r] = r == 5 ? onStack : numbers(1 + r % 7);
    between[r] = numbers(3);
  }
  for (int step = 0; step < 5; step++) {
#pragma kfe parallel
    for (int r = 0; r < Rows; r++)
      for (int c = 0; c <= r % 7; c++)
        row[r][c] = row[r][c] * 3 + r + step;
    between[step][0] += row[step][0];
  }
  for (int r = 0; r < Rows; r++) {
    show(1 + r % 7, row[r]);
    show(3, between[r]);
  }
}
