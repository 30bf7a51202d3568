// What drivers are known to get wrong must still give the right answer.

// RUN: clang -O2 %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

// Rusticl cuts these loops short, so there the host has to run them again.
// RUN: clang -O2 -DLONG %{expect}
// RUN: kfe-cc -O2 -DLONG %{flags} %s -o %t
// RUN: %{gpu} KFE_OFFLOAD=auto %t 2> %t.err | diff %t.expected -
// RUN: not grep -v "after 65,535 steps" %t.err

#include "support.h"

enum { Rows = 3, Columns = 64, Many = 1 << 20 };
WIDEST terms[Rows][Columns], sums[Rows];
unsigned states[Many], found[64];

// Intel's runtime would add these in several lanes.
void sumRows(int columns) {
#pragma kfe parallel
  for (int row = 0; row < Rows; row++) {
    WIDEST sum = 0;
    for (int column = 0; column < columns; column++)
      sum += terms[row][column];
    sums[row] = sum;
  }
}

// Rusticl would lose the sign of a mask that is widened to 64 bits.
long sumSome(int n) {
  long sum = 0;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (states[i] % 7 == 0)
      sum -= (long)i * n;
  return sum;
}

// Rusticl would forget the value that ends each search.
void search(int n) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int k = i;
    while (states[k] % 5)
      k++;
    found[i] = states[k];
  }
}

// One iteration is long. It overwrites its input and feeds a reduction.
long advance(int steps) {
  long total = 7;
#pragma kfe parallel
  for (int i = 0; i < Many; i++) {
    unsigned state = states[i];
    for (int step = 0; step < (i == 5 ? steps : 1); step++)
      state = (state ^ state >> 7) * 2654435761u + i;
    states[i] = state;
    total += state;
  }
  return total;
}

int main(void) {
  for (int row = 0; row < Rows; row++)
    for (int column = 0; column < Columns; column++)
      terms[row][column] = column == row ? 0x1p53 : 1;
  sumRows(Columns);
  printDigest("sums", sums, sizeof sums);
  for (int i = 0; i < 1000; i++)
    states[i] = i * 3;
  PRINT(sumSome(1000));
  search(64);
  PRINT_ARRAY(found);
#ifdef LONG
#pragma kfe data inout(states)
  {
    PRINT(advance(10));
    PRINT(advance(70000));
    PRINT(advance(10));
  }
  printDigest("states", states, sizeof states);
#endif
}
