// Nests whose bounds depend on outer counters, and what loops leave behind.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}

#include "support.h"

enum { N = 12 };

NOINLINE static void tetrahedron(int n, int cells[N][N][N]) {
  int i = -1, j = -1, k = -1, last = -1;
#pragma kfe parallel collapse(3)
  for (i = 0; i < n; i++)
    for (j = i; j < n; j++)
      for (k = j; k > i; k -= 2) {
        last = 100 * i + 10 * j + k;
        cells[i][j][k] += last;
      }
  PRINT(i), PRINT(j), PRINT(k), PRINT(last);
}

NOINLINE static void backwards(int *first, int *last, long step) {
  int *at;
#pragma kfe parallel
  for (at = last; at >= first; at -= step)
    *at ^= at - first;
  PRINT(at - first);
}

int main(void) {
  static int cells[N][N][N], row[400];
  for (int n = 0; n <= N; n += n < 2 ? 1 : 5)
    tetrahedron(n, cells);
  for (long step = 1; step < 10; step *= 3)
    backwards(row + 10, row + 390, step);
  PRINT_ARRAY(cells), PRINT_ARRAY(row);
}
