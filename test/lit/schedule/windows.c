// Windows whose own counters run from x - r to x + r have an interior, where
// loads are whole vectors. Each loop reads over 100,000 elements.

// RUN: clang %{expect}
// RUN: kfe-cc -O1 %{flags} %s -o %t
// RUN: %{cpu} %t %{same}
// RUN: %{cpu} oclgrind --inst-counts %t | tr -d , | FileCheck %s

#include "guarded.h"

enum { H = 20, W = 640 };

// CHECK-LABEL: kernel 'clipped
// CHECK: {{ [12]?[0-9]{4} - load global}}
NOINLINE static void clipped(int h, int w, int r) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      int bottom = y + r < h ? y + r : h - 1, right = x + r < w ? x + r : w - 1;
      float sum = 0;
      for (int v = y - r > 0 ? y - r : 0; v <= bottom; v++)
        for (int u = x - r > 0 ? x - r : 0; u <= right; u++)
          sum += in[v * w + u];
      out[y * w + x] = sum;
    }
  SHOW(out);
}

// With no interior, its vectors would be half as long.
// CHECK-LABEL: kernel 'tested
// CHECK: {{ [0-9]{4} - load global}}
NOINLINE static void tested(int h, int w, int r) {
  INEXACT(in, h * w);
  INEXACT(out, h * w);
#pragma kfe parallel collapse(2)
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sum = 0;
      for (int v = y - r; v <= y + r; v++)
        for (int u = x - r; u <= x + r; u++)
          if (v >= 0 && v < h && u >= 0 && u < w)
            sum += in[v * w + u];
      out[y * w + x] = sum;
    }
  SHOW(out);
}

int main(int argc, char **argv) {
  clipped(H * argc, W * argc, argc);
  tested(H * argc, W * argc, argc);
}
