// Boundary conditions are peeled out of the interior.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t %{same}

#include "guarded.h"

NOINLINE static void skipped(int h, int w, int radius) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 1, boundaries peeled
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int k = -radius; k <= radius; k++)
        if (x + k >= 0 && x + k < w)
          sum += in[y * w + x + k] * k;
      out[y * w + x] = sum;
    }
  SHOW(out);
}

NOINLINE static void clamped(int h, int w) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} boundaries peeled, 4 rows of level 0
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int k = -3; k <= 3; k++) {
        int row = y + k < 0 ? 0 : y + k > h - 1 ? h - 1 : y + k;
        sum += in[row * w + x] * (k + 5);
      }
      out[y * w + x] = sum;
    }
  SHOW(out);
}

NOINLINE static void periodic(int h, int w) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} boundaries peeled
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      out[y * w + x] = in[y * w + (x + 1) % w] - in[y * w + (x + w - 1) % w] +
                       in[y * w + (x > 0 ? x - 1 : x)] * 2 +
                       in[y * w + (x < w - 1 ? x + 1 : 0)] * 3;
  SHOW(out);
}

NOINLINE static void flattened(int h, int w) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  float largest = 0;
  // CHECK: [[#@LINE+2]]:{{.*}} boundaries peeled
#pragma kfe parallel
  for (int i = 0; i < h * w; i++) {
    int y = i / w, x = i % w;
    if (y == 0 || y == h - 1 || x == 0 || x == w - 1)
      continue;
    float v = in[i - w] + in[i + w] + in[y * w + x - 1] + in[i + 1] + x;
    out[i] = v;
    if (v > largest)
      largest = v;
  }
  SHOW(out);
  PRINT(largest);
}

/// Only the outer loop is annotated, and the window's loops stay.
NOINLINE static void averaged(int h, int w, int radius) {
  RANDOM(unsigned char, in, h *w, 256, 1);
  RANDOM(unsigned char, out, h *w, 256, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes across level 1, boundaries peeled
#pragma kfe parallel
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int sum = 0, count = 0;
      for (int dy = -radius; dy <= radius; dy++)
        for (int dx = -radius; dx <= radius; dx++) {
          if (y + dy < 0 || y + dy >= h || x + dx < 0 || x + dx >= w)
            continue;
          sum += in[(y + dy) * w + (x + dx)];
          count++;
        }
      out[y * w + x] = sum / count;
    }
  SHOW(out);
}

NOINLINE static void mirrored(int h, int w) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 1, boundaries peeled
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int k = -1; k <= 1; k++) {
        int u = __builtin_abs(x + 2 * k);
        sum += in[y * w + (u < w ? u : w - 1)] * (k + 3);
      }
      out[y * w + x] = sum;
    }
  SHOW(out);
}

NOINLINE static void directions(int h, int w) {
  static const int dx[] = {1, 0, -1, 2}, dy[] = {0, 1, -1, -1};
  INEXACT(in, h * w);
  INEXACT(out, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 1, boundaries peeled
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int k = 0; k < 4; k++) {
        int u = x + dx[k], v = y + dy[k];
        if (u >= 0 && v >= 0 && u < w && v < h)
          sum += in[v * w + u];
      }
      out[y * w + x] = sum;
    }
  SHOW(out);
}

// No vector would ever have all its lanes on.
NOINLINE static void chessboard(int h, int w) {
  INEXACT(u, h * w);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: contiguous chunks
#pragma kfe parallel collapse(2)
  for (int y = 1; y < h; y++)
    for (int x = 1; x < w; x++)
      if ((x + y) % 2 == 0)
        u[y * w + x] += u[y * w + x - 1] + u[(y - 1) * w + x];
  SHOW(u);
}

int main(void) {
  static const int sizes[][2] = {{1, 1},    {2, 40},   {30, 3},   {13, 64},
                                 {21, 131}, {3, 4500}, {1203, 90}};
  for (int s = 0; s < 7; s++) {
    int h = sizes[s][0], w = sizes[s][1];
    skipped(h, w, s * s);
    clamped(h, w);
    periodic(h, w);
    flattened(h, w);
    averaged(h, w, s % 3);
    mirrored(h, w);
    directions(h, w);
    chessboard(h, w);
  }
}
