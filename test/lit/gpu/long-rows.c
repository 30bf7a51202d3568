// A few long rows fill the device too. Each long loop becomes a kernel
// with at least 256 work-items for each of the 132 compute units.

// RUN: %{build}
// RUN: kfe-cc -O2 -Rpass=kfe %{flags} -c %s -o %t.o 2>&1 | grep 'GPU shape' | FileCheck %s
// RUN: %{posed} %t %{same}
// RUN: awk '$1 == "kernel" && $3 >= 132 * 256' %t.log | count 16
// RUN: %{posed} POSE=amd %t %{same}
// RUN: %{posed} POSE_UNITS=2 %t %{same}
// RUN: not grep _split %t.log

#include "loops.h"

// CHECK: very few iterations split into kernels
static void beside(int rows, int n, unsigned *a, unsigned *heads) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    const unsigned head = a[i * n];
    heads[i] += head;
    for (int j = 0; j < n; j++)
      a[i * n + j] += head ^ j;
  }
}

// CHECK: very few iterations split into kernels
static void product(int rows, int n, const unsigned *a, const unsigned *x,
                    unsigned *y) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    unsigned sum = 7;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] += sum;
  }
}

// CHECK: very few iterations split into kernels
static void normalise(int rows, int n, const unsigned *a, unsigned *b) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    float largest = -1;
    for (int j = 0; j < n; j++)
      largest = (float)a[i * n + j] > largest ? (float)a[i * n + j] : largest;
    unsigned sum = 0;
    for (int j = 0; j < n; j++)
      sum += b[i * n + j] = (unsigned)largest - a[i * n + j];
    for (int j = 0; j < n; j++)
      b[i * n + j] ^= sum;
  }
}

// CHECK: very few iterations split into kernels
static unsigned squares(int rows, int n, const unsigned *a) {
  unsigned total = 1;
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    unsigned sum = 0, mixed = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * n + j], mixed ^= a[i * n + j];
    total += sum * sum + mixed;
  }
  return total;
}

// CHECK: very few iterations split into kernels
static void planes(int planes, int rows, int n, unsigned *a, unsigned *sums) {
#pragma kfe parallel collapse(2)
  for (int p = 0; p < planes; p++)
    for (int i = 0; i < rows; i++) {
      unsigned *row = a + (long)(p * rows + i) * n, sum = 0;
      for (int j = 0; j < n; j++)
        sum += row[j];
      sums[p * rows + i] = sum;
      for (int j = 0; j < n; j++)
        row[j] -= sum;
    }
}

// CHECK: very few iterations split into kernels
static void reverse(int rows, unsigned *a, unsigned *firsts) {
  enum { N = 3000 };
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    unsigned line[N];
    for (int j = 0; j < N; j++)
      line[j] = a[i * N + j] * 5;
    firsts[i] += line[0];
    for (int j = 0; j < N; j++)
      a[i * N + j] = line[N - 1 - j] + j;
  }
}

// The inner sum goes straight into the loop's own.
// CHECK: very few iterations split into kernels
static double overall(int rows, int n, const unsigned *a, unsigned *b) {
  double total = 0;
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    for (int j = 0; j < n; j++)
      total += a[i * n + j] % 8;
    for (int j = 0; j < n; j++)
      b[i * n + j] += a[i * n + j];
  }
  return total;
}

// CHECK: very few iterations split into kernels
static void segments(int count, const unsigned *starts, unsigned *a,
                     unsigned *sums) {
#pragma kfe parallel
  for (int i = 0; i < count; i++) {
    unsigned sum = 0;
    const int first = starts[i], end = starts[i + 1];
    for (int j = first; j < end; j++)
      sum += a[j];
    sums[i] += sum;
  }
}

// CHECK: very few iterations split into kernels
static void chosen(int rows, int n, const unsigned *choices, unsigned *a) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++)
    if (choices[i] % 3)
      for (int j = 0; j < n; j++)
        a[i * n + j] += j;
}

// CHECK: inner loop made a level; large histograms in global memory
static void tally(int rows, int n, const unsigned *a, unsigned bins,
                  unsigned *counts) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < n; j++)
#pragma kfe atomic
      counts[a[i * n + j] % bins] += i;
}

int main(void) {
  enum { ROWS = 24, N = 50021 };
  unsigned *a = numbers(ROWS * N), *b = numbers(ROWS * N), *c = numbers(ROWS);
  beside(ROWS, N, a, c);
  product(ROWS, N, a, b, c);
  normalise(ROWS, N, a, b);
  printf("%u\n", squares(ROWS, N, b));
  show(ROWS, c);
  planes(4, ROWS / 4, N, b, c);
  reverse(ROWS, b, c);
  printf("%.0f\n", overall(ROWS, N, b, a));
  unsigned starts[ROWS + 1];
  for (int i = 0; i <= ROWS; i++)
    starts[i] = i % 5 == 1 ? (i - 1) * N : i * N;
  segments(ROWS, starts, a, c);
  chosen(ROWS, N, c, a);
  tally(ROWS, N, a, ROWS, c);
  tally(ROWS, N, a, N, b);
  show(ROWS * N, b);
  show(ROWS * N, a);
  show(ROWS, c);
}
