// Oclgrind counts the global loads that tiles save, and checks that a device
// with small work-groups still gets the right result.

// RUN: clang %{expect}
// RUN: kfe-cc -O1 %{flags} %s -o %t
// RUN: %{gpu} oclgrind --inst-counts %t > %t.tiled
// RUN: tr -d , < %t.tiled | FileCheck %s --check-prefix=TILED
// RUN: %{gpu} oclgrind --inst-counts --max-wgsize 64 %t > %t.plain
// RUN: tr -d , < %t.plain | FileCheck %s --check-prefix=PLAIN
// RUN: %{gpu} oclgrind --max-wgsize 64 %t %{same}

// Each element of a and b once, against twice for each multiplication.
// TILED: {{ }}2048 - load global
// PLAIN: {{ }}131072 - load global

// Of 64 by 64 points, those of 14 tiles in 62 columns need 18 loads for four,
// and the rest nine each.
// TILED: {{ }}21240 - load global

#include "guarded.h"

NOINLINE static void product(int n, int depth) {
  INEXACT(a, n * depth);
  INEXACT(b, depth * n);
  INEXACT(c, n * n);
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < depth; k++)
        sum += a[i * depth + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  SHOW(c);
}

NOINLINE static void blur(int n) {
  INEXACT(in, n * n);
  INEXACT(out, n * n);
#pragma kfe parallel collapse(2)
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float sum = 0;
      for (int v = y - 1; v <= y + 1; v++)
        for (int u = x - 1; u <= x + 1; u++)
          sum += in[(v < 0   ? 0
                     : v < n ? v
                             : n - 1) *
                        n +
                    (u < 0   ? 0
                     : u < n ? u
                             : n - 1)];
      out[y * n + x] = sum;
    }
  SHOW(out);
}

int main(int argc, char **argv) {
  product(64 * argc, 16 * argc);
  blur(64 * argc);
}
