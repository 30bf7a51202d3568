// Indirect accesses behind guards that the host cannot evaluate in advance.
// RUN: clang %{expect}
// RUN: kfe-cc -O0 %{flags} %s -lm -o %t && %{check}

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 400, SIDE = 20 };

int main(void) {
  int *index = malloc(N * sizeof(int)), *out = calloc(N, sizeof(int));
  int *table = malloc(100 * sizeof(int)), **rows = malloc(SIDE * sizeof(int *));
  for (int i = 0; i < N; i++) {
    index[i] = i * 37 % 150;
    table[i % 100] = i * i;
    rows[i % SIDE] = out + i % SIDE * SIDE;
  }
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    int at = index[i];
    if (expf(at * 0.01f) < 2.5f)
      out[i] = table[at];
  }
#pragma kfe parallel
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      rows[i][j] += j;
      if (rows[i][j] % 3)
        rows[i][j] /= 2;
    }
  // Without the loop's own writes, the inner loop would never end.
#pragma kfe parallel
  for (int i = 0; i < SIDE; i++) {
    int *row = out + i * SIDE;
    row[0] = table[index[i] % 100 + index[0]];
    for (int k = 1; row[k % 2] > 3 && row[2] != -k; k++)
      row[k % 2] /= 2;
  }
  for (int i = 0; i < N; i++)
    printf("%d\n", out[i]);
}
