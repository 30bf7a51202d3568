// A private array starts with what was set before the loop, and a pointer that
// was made earlier reaches the copy.

// RUN: clang %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && %{check}
// RUN: kfe-cc -O0 %{flags} %s -o %t && %{check}

#include "support.h"

enum { N = 500, WIDTH = 12 };
static int x[N], y[N];

NOINLINE static void withBorders(int n, int edge) {
  int line[WIDTH + 2];
  line[0] = line[WIDTH + 1] = edge;
#pragma kfe parallel private(line)
  for (int i = 0; i < n; i++) {
    for (int k = 1; k <= WIDTH; k++)
      line[k] = x[i] ^ k;
    for (int k = 1; k <= WIDTH; k++)
      y[i] += k * (line[k - 1] - 2 * line[k + 1]);
  }
}

NOINLINE static void throughPointer(int n) {
  int line[WIDTH];
  int *middle = line + WIDTH / 2;
#pragma kfe parallel private(line)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < WIDTH; k++)
      line[k] = x[i] * k;
    y[i] = middle[x[i] % (WIDTH / 2)];
  }
}

// The array is no larger than a scalar.
static struct {
  int scale;
  short pair[2];
} work = {3, {5, 7}};

NOINLINE static void smallMember(int n) {
#pragma kfe parallel private(work.pair)
  for (int i = 0; i < n; i++) {
    work.pair[x[i] % 2] += i;
    y[i] = work.pair[0] * work.scale - work.pair[1];
    work.pair[x[i] % 2] -= i;
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = randomBelow(1000);
  withBorders(N, 77);
  PRINT_ARRAY(y);
  smallMember(N);
  PRINT_ARRAY(y);
  throughPointer(N);
  PRINT_ARRAY(y);
}
