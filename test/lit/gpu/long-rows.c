// A few long rows fill the device too. Each becomes several kernels, and the
// widest has at least 256 work-items for each of the 132 compute units.

// RUN: %{build}
// RUN: kfe-cc -O2 -Rpass=kfe %{flags} -c %s -o %t.o 2>&1 | grep 'GPU shape' | FileCheck %s
// RUN: %{posed} %t %{same}
// RUN: awk '$1 == "kernel" && $3 >= 132 * 256' %t.log | count 12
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
  show(ROWS * N, a);
  show(ROWS, c);
}
