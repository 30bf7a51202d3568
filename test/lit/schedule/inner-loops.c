// Inner loops run in lanes, or in a work-group, only where that is allowed.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t %{same}
// RUN: %{gpu} oclgrind --check-api --data-races %t %{same}

#include "guarded.h"
#include <math.h>
#include <stdlib.h>

NOINLINE static void annotated(int m, int n) {
  RANDOM(float, a, m *n, 20, 1);
  RANDOM(float, x, n, 20, 1);
  RANDOM(float, y, m, 20, 1);
  float total = 0;
  // CHECK: [[#@LINE+3]]:{{.*}} inner loops in lanes, 4 iterations a step
  // CHECK-NEXT: GPU shape: inner loops shared by a work-group
#pragma kfe parallel
  for (int i = 0; i < m; i++) {
    float sum = y[i];
#pragma kfe parallel
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] * x[j];
    y[i] = sum;
    total += sum;
  }
  SHOW(y);
  PRINT(total);
}

/// These loops are proved independent, and the sum keeps its order.
NOINLINE static void normalised(int m, int n) {
  INEXACT(a, m * n);
  // CHECK: [[#@LINE+3]]:{{.*}} inner loops in lanes
  // CHECK-NEXT: GPU shape: work-items coalesced
#pragma kfe parallel
  for (int i = 0; i < m; i++) {
    float largest = 0, sum = 1;
    for (int j = 0; j < n; j++)
      if (a[i * n + j] > largest)
        largest = a[i * n + j];
    for (int j = 0; j < n; j++)
      sum += a[i * n + j] = sqrtf(largest - a[i * n + j]);
    for (int j = n - 1; j >= 0; j--)
      a[i * n + j] /= sum;
  }
  SHOW(a);
}

NOINLINE static void dependent(int m, int n) {
  INEXACT(a, m * n);
  // CHECK: [[#@LINE+3]]:{{.*}} CPU shape:
  // CHECK-NOT: inner loop
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int j = 2; j < n; j++)
      a[i * n + j] += a[i * n + j - 2];
  SHOW(a);
}

// Whether the iterations meet depends on the shift.
NOINLINE static void shifted(int m, int n, int shift) {
  INEXACT(a, m * 3 * n);
  // CHECK: [[#@LINE+2]]:{{.*}} inner loops in lanes
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int j = n; j < 2 * n; j++)
      a[i * 3 * n + j] -= 0.5f * a[i * 3 * n + j + shift];
  // CHECK: [[#@LINE+2]]:{{.*}} inner loops in lanes
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int j = n + i % 2; j < 2 * n; j += 2)
      a[i * 3 * n + j] = (a[i * 3 * n + j + shift] - a[i * 3 * n + j - 1]) / 3;
  SHOW(a);
}

NOINLINE static void histograms(int n) {
  RANDOM(unsigned char, x, n, 200, 1);
  RANDOM(int, counts, 256, 9, 1);
  RANDOM(unsigned, highest, 8, 9, 1);
  // CHECK: [[#@LINE+3]]:{{.*}} atomic targets privatised
  // CHECK-NEXT: histograms in local memory
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
#pragma kfe atomic
    counts[x[i]] -= 2;
#pragma kfe atomic
    if ((unsigned)i > highest[x[i] & 7])
      highest[x[i] & 7] = i;
  }
  SHOW(counts);
  SHOW(highest);
}

/// Each sum goes on from row to row, but the second is looked at in between.
NOINLINE static void blocks(int m, int n) {
  RANDOM(unsigned char, a, (m + 16) * (n + 16), 256, 1);
  RANDOM(int, sums, m, 9, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} inner loops in lanes
#pragma kfe parallel
  for (int i = 0; i < m; i++) {
    int sum = i, all = 0;
    for (int y = 0; y < 16; y++)
      for (int x = 0; x < 16; x++)
        sum += abs(a[(i + y) * n + x] - a[y * n + x]);
    for (int y = 0; y < 16; y++) {
      for (int x = 0; x < n; x++)
        sum += a[(i + y) * n + x];
      all ^= sum;
    }
    sums[i] = sum + all;
  }
  SHOW(sums);
}

/// The last loop needs the whole sum.
NOINLINE static void centred(int m, int n) {
  RANDOM(unsigned char, a, (m + 16) * (n + 16), 256, 1);
  RANDOM(int, rest, m * 2 * n, 9, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} inner loops in lanes
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int pass = 0; pass < 2; pass++) {
      int sum = 0;
      for (int y = 0; y < 16; y++)
        for (int x = 0; x < 16; x++)
          sum += a[(i + y) * n + x + pass];
      for (int x = 0; x < n; x++)
        rest[(2 * i + pass) * n + x] -= sum;
    }
  SHOW(rest);
}

int main(void) {
  static const int sizes[][2] = {{1, 1}, {5, 0}, {3, 16}, {37, 47}, {9, 300}};
  for (int s = 0; s < 5; s++) {
    int m = sizes[s][0], n = sizes[s][1];
    annotated(m, n);
    normalised(m, n);
    dependent(m, n);
    const int shifts[] = {-n, 1 - n, -2, -1, 0, 1, n};
    for (int k = 0; k < 7 && n > 1; k++)
      shifted(m, n, shifts[k]);
    histograms(m * n);
    blocks(m, n);
    centred(m, n);
  }
}
