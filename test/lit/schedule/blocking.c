// Blocking for registers, caches and local memory keeps each sum in order.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t %{same}
// RUN: %{gpu} oclgrind --check-api --data-races %t %{same}

#include "guarded.h"

NOINLINE static void product(int m, int n, int depth) {
  INEXACT(a, m * depth);
  INEXACT(b, depth * n);
  INEXACT(c, m * n);
  // CHECK: [[#@LINE+3]]:{{.*}} 6 rows of level 0{{.*}} packed operands
  // CHECK-NEXT: GPU shape: operands in local memory, register tiles
#pragma kfe parallel collapse(2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      c[i * n + j] *= 0.5f;
      for (int k = 0; k < depth; k++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
  SHOW(c);
}

NOINLINE static void rowByRow(int m, int n, int depth) {
  INEXACT(a, m * depth);
  INEXACT(b, depth * (n + 1));
  INEXACT(c, m * (n + 1));
  // CHECK: [[#@LINE+2]]:{{.*}} packed operands, inner loop made a level
#pragma kfe parallel
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i * n + j] *= 0.3f;
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * depth + k] * b[k * n + j];
  }
  SHOW(c);
  // The two loops give column j different elements, so they must stay apart.
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 16 lanes across level 0
#pragma kfe parallel
  for (int i = 0; i < m; i++) {
    for (int j = 0; j < n; j++)
      c[i * (n + 1) + j + 1] *= 0.3f;
    for (int k = 0; k < depth; k++)
      for (int j = 0; j < n; j++)
        c[i * (n + 1) + j] += a[i * depth + k] * b[k * n + j];
  }
  SHOW(c);
}

NOINLINE static void outerOnly(int m, int n, int depth) {
  INEXACT(a, m * depth);
  INEXACT(b, n * depth);
  INEXACT(c, m * n);
  // CHECK: [[#@LINE+2]]:{{.*}} packed operands, inner loop made a level
#pragma kfe parallel
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[j * depth + k];
      c[i * n + j] = 2 * sum + c[i * n + j];
    }
  SHOW(c);
}

NOINLINE static void columnSums(int n, int depth) {
  INEXACT(a, depth * n);
  INEXACT(x, depth);
  INEXACT(y, n);
  // CHECK: [[#@LINE+3]]:{{.*}} inner loop interchanged over strips
  // CHECK-NEXT: GPU shape: operands in local memory
#pragma kfe parallel
  for (int j = 0; j < n; j++) {
    float sum = y[j];
    for (int i = 0; i < depth; i++)
      sum += a[i * n + j] * x[i];
    y[j] = sum;
  }
  SHOW(y);
}

NOINLINE static void transposition(int m, int n) {
  INEXACT(in, m * n);
  INEXACT(out, m * n);
  INEXACT(twice, m * n);
  // CHECK: [[#@LINE+2]]:{{.*}} blocked transposition
#pragma kfe parallel collapse(2)
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      out[j * m + i] += in[i * n + j] * in[i * n + j] / 3;
      twice[i * n + j] = in[i * n + j] + i - j;
    }
  SHOW(out);
  SHOW(twice);
}

int main(void) {
  static const int sizes[][3] = {{1, 1, 1},    {7, 17, 0},   {13, 43, 1025},
                                 {65, 70, 18}, {540, 16, 3}, {6, 80, 2048}};
  for (int s = 0; s < 6; s++) {
    int m = sizes[s][0], n = sizes[s][1], depth = sizes[s][2];
    product(m, n, depth);
    rowByRow(m, n - 1, depth % 70);
    outerOnly(m, n, depth);
    columnSums(m * n + s, depth % 70);
    transposition(m, n);
  }
}
