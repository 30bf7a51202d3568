// The last shared loop directly follows a barrier, and an earlier barrier is
// conditional. pocl would skip that loop.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}

#include <math.h>
#include <stdio.h>

static float in[800], out[40];
static int chosen[40];

// CHECK: GPU shape: {{.*}} more work-items for few iterations
__attribute__((noinline)) void pivots(int n, int size) {
  const int m = size < 18 ? size : 18;
#pragma kfe parallel
  for (int e = 0; e < n; e++) {
    WIDEST a[18][19];
    for (int i = 0; i < m; i++)
      for (int j = 0; j < m + 1; j++)
        a[i][j] = in[e * 400 + i * 19 + j];
    for (int k = 0; k < m; k++) {
      int best = k;
      for (int i = k + 1; i < m; i++)
        if (fabs(a[i][k]) > fabs(a[best][k]))
          best = i;
      chosen[e * m + k] = best;
    }
    for (int i = 0; i < m; i++)
      out[e * m + i] = a[i][m];
  }
}

int main(void) {
  for (int i = 0; i < 800; i++)
    in[i] = i * i % 31 + 1;
  for (int size = 1; size < 20; size += 6) {
    pivots(2, size);
    for (int i = 0; i < 40; i++)
      printf("%g %d\n", out[i], chosen[i]);
  }
}
