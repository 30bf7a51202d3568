// A directive on the outer loop alone fills the device: each launch has at least
// 256 work-items for each of its 132 compute units.

// RUN: %{build}
// RUN: kfe-cc -O2 -Rpass=kfe %{flags} -c %s -o %t.o 2>&1 | grep 'GPU shape' | FileCheck %s
// RUN: %{posed} %t %{same}
// RUN: grep '^kernel' %t.log | count 13
// RUN: awk '$1 == "kernel" && $3 < 132 * 256' %t.log | count 0
// RUN: %{posed} POSE=amd %t %{same}

#include "loops.h"

// CHECK: inner loops made levels
static void stencil(int n, const unsigned *in, unsigned *out) {
#pragma kfe parallel
  for (int z = 1; z < n - 1; z++)
    for (int y = 1; y < n - 1; y++)
      for (int x = 1; x < n - 1; x++) {
        int i = (z * n + y) * n + x;
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n];
      }
}

// CHECK: operands in local memory, register tiles, inner loop made a level
static void product(int n, int depth, const unsigned *a, const unsigned *b,
                    unsigned *c) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      unsigned sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

// CHECK: operands in local memory, inner loop made a level
static void transpose(int n, const unsigned *in, unsigned *out) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      out[j * n + i] = in[i * n + j];
}

// CHECK: inner loop made a level; then {{.*}} inner loop made a level
static void phases(int n, unsigned *a, unsigned *b) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      a[i * n + j] *= 3;
    for (int j = 1; j < n; j++)
      b[i * n + j] = a[i * n + j - 1] ^ a[i * n + j];
  }
}

// CHECK: inner loop made a level
static void triangle(int n, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = i + 1; j < n; j++)
      a[i * n + j] += i ^ j;
}

// CHECK: inner loops shared by a work-group
static void lines(int n, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned line[800];
    for (int j = 0; j < n; j++)
      line[j] = a[i * n + j] * 5;
    for (int j = 0; j < n; j++)
      a[i * n + j] = line[n - 1 - j] + j;
  }
}

// Each line fills the work array afresh, and `base` may be `out`.
// CHECK: inner loops shared by a work-group, inner loop made a level
static void smooth(int n, const unsigned *in, const unsigned *base,
                   unsigned *out) {
  const int last = n - 1;
#pragma kfe parallel
  for (int z = 0; z < n; z++) {
    unsigned line[400];
    for (int y = 1; y < last; y++) {
      const int row = (z * n + y) * n;
      for (int x = 0; x < n; x++)
        line[x] = in[row - n + x] + in[row + n + x];
      for (int x = 1; x < last; x++)
        out[row + x] = base[row + x] + line[x - 1] + line[x + 1];
    }
  }
}

// CHECK: inner loop made a level
static void butterflies(int n, int length, unsigned *a) {
#pragma kfe parallel
  for (long plane = 0; plane < n; plane++)
    for (long row = 0; row < n; row++) {
      unsigned *x = a + (plane * n + row) * length;
      for (int half = 1; half < length; half *= 2)
        for (int first = 0; first < length; first += 2 * half)
          for (int k = first; k < first + half; k++) {
            unsigned low = x[k], high = x[k + half];
            x[k] = low + high, x[k + half] = low - high;
          }
    }
}

// Lines down columns coalesce, but these are too few.
// CHECK: coalesced along level 0; more work-items for few iterations
static void lift(int n, unsigned *a) {
#pragma kfe parallel
  for (int x = 0; x < n; x++) {
    for (int y = 1; y < n - 1; y += 2)
      a[y * n + x] -= a[(y - 1) * n + x] + a[(y + 1) * n + x];
    unsigned column[800];
    for (int y = 0; y < n; y++)
      column[y] = a[y * n + x];
    for (int y = 0; y < n; y++)
      a[y * n + x] += column[n - 1 - y];
  }
}

// No loop is long enough alone.
// CHECK: {{shared by a work-group|more work-items for few iterations}}
static void elements(int n, const unsigned (*in)[5][6][7],
                     unsigned (*out)[5][6][7]) {
#pragma kfe parallel
  for (int e = 0; e < n; e++) {
    unsigned slope[5][6][7];
    for (int k = 0; k < 5; k++)
      for (int j = 0; j < 6; j++)
        for (int i = 0; i < 7; i++)
          slope[k][j][i] = in[e][k][j][i] * (k + 1) - in[e][4 - k][j][i] * j;
    for (int k = 0; k < 5; k++)
      for (int j = 0; j < 6; j++)
        for (int i = 0; i < 7; i++)
          out[e][k][j][i] = slope[k][5 - j][6 - i] + slope[4 - k][j][i] * i;
  }
}

// With four rows for each work-item, this grid would be too small.
// CHECK: 4 rows of level 0 in registers; more work-items for few iterations
static void blur(int n, const unsigned *in, unsigned *out) {
#pragma kfe parallel collapse(2)
  for (int y = 2; y < n - 2; y++)
    for (int x = 0; x < n; x++)
      out[y * n + x] = in[(y - 2) * n + x] + in[(y - 1) * n + x] +
                       in[y * n + x] + in[(y + 1) * n + x] +
                       in[(y + 2) * n + x];
}

int main(void) {
  enum { N = 771, SIDE = 70 };
  unsigned *a = numbers(N * N), *b = numbers(N * N), *c = numbers(N * N);
  stencil(SIDE, a, b);
  product(N, 37, a, b, c);
  transpose(N, c, a);
  phases(N, a, b);
  triangle(N, b);
  lines(N, b);
  smooth(SIDE, a, b, b);
  butterflies(190, 16, a);
  lift(N, b);
  product(400, 21, a, c, b);
  elements(400, (void *)a, (void *)b);
  blur(250, a, b);
  show(N * N, b);
}
