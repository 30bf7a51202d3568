// Arrays that are the same, or interleaved, fill the device too. Where they
// overlap in any other way, the inner loops keep their order.

// RUN: %{build}
// RUN: %{posed} %t %{same}
// RUN: awk '$1 == "kernel" { print $2, ($3 >= 132 * 256 ? "fills" : "idles") }' %t.log \
// RUN:   | FileCheck %s
// RUN: %{posed} POSE=amd %t %{same}

#include "loops.h"

enum { N = 301 };

static void butterfly(int n, int pitch, const unsigned *scale,
                      const unsigned *a, const unsigned *b, unsigned *sum,
                      unsigned *difference) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    const unsigned factor = scale[i];
    for (int j = 0; j < n; j++) {
      sum[i * pitch + j] = a[i * pitch + j] + b[i * pitch + j] * factor;
      difference[i * pitch + j] = a[i * pitch + j] - b[i * pitch + j];
    }
  }
}

static void phases(int n, const unsigned *a, unsigned *b, unsigned *c) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++)
      b[i * n + j] = a[i * n + j] * 3;
    for (int j = 0; j < n; j++)
      c[i * n + j] = a[i * n + j] + j;
  }
}

static void update(int n, int pitch, const unsigned *left, const unsigned *top,
                   unsigned *corner) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < 40; k++)
        corner[i * pitch + j] -= left[i * pitch + k] * top[k * pitch + j];
}

// The subscripts are alike, but for the order of the loops.
static void mirror(int n, const unsigned *a, unsigned *b, unsigned *c) {
#pragma kfe parallel
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        b[(i * n + j) * n + k] = a[(i * n + j) * n + k] + 1;
        c[(i * n + k) * n + j] = a[(i * n + k) * n + j] * 3;
      }
}

int main(void) {
  unsigned *a = numbers(4 * N * N), *b = numbers(4 * N * N);
  unsigned *scale = numbers(N);
  // CHECK: butterfly{{.*}}_aliased fills
  butterfly(N, N, scale, a, b, a, b);
  // CHECK-NEXT: butterfly{{.*}}_aliased fills
  butterfly(N, 4 * N, scale, a, a + N, a + 2 * N, a + 3 * N);
  // Each element of the sum is the next one's input.
  // CHECK-NEXT: butterfly{{.*}}_plain idles
  butterfly(N, 2 * N, scale, a, b, a + 1, b);
  // CHECK-COUNT-2: phases{{.*}}_aliased{{.*}} fills
  phases(N, a, a, b);
  // CHECK-NEXT: update{{.*}}_aliased fills
  update(N, 2 * N, a + 80 * N, a + 40, a + 80 * N + 40);
  // CHECK-NEXT: mirror{{.*}}_plain idles
  mirror(5, a, a, b);
  show(4 * N * N, a);
  show(4 * N * N, b);
}
