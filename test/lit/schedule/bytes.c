// Loops over bytes run the even iterations in one vector and the odd ones in
// another, unless they depend on which lane has which.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{cpu} %t %{same}

#include "guarded.h"

NOINLINE static void blend(int n, int weight) {
  RANDOM(unsigned char, front, n, 256, 1);
  RANDOM(signed char, back, n, 256, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} bytes in pairs
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    front[i] = (front[i] * weight + back[i] * (256 - weight)) >> 8;
  SHOW(front);
}

NOINLINE static void sharpen(int h, int w) {
  RANDOM(unsigned char, in, h *w, 256, 1);
  RANDOM(unsigned char, out, h *w, 256, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} bytes in pairs
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int left = in[y * w + (x > 0 ? x - 1 : 0)];
      int right = in[y * w + (x < w - 1 ? x + 1 : x)];
      int v = 3 * in[y * w + x] - left - right;
      out[y * w + x] = v < 0 ? 0 : v > 255 ? 255 : v;
    }
  SHOW(out);
}

NOINLINE static void dither(int n) {
  RANDOM(unsigned char, grey, n, 256, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 0, contiguous
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    grey[i] = (grey[i] + (i & 3)) / 3;
  SHOW(grey);
}

int main(void) {
  static const int sizes[][2] = {{1, 1}, {3, 31}, {5, 64}, {601, 203}};
  for (int s = 0; s < 4; s++) {
    int h = sizes[s][0], w = sizes[s][1];
    blend(h * w, 50 * s + 7);
    sharpen(h, w);
    dither(h * w);
  }
}
