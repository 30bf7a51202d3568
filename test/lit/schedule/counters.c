// A captured counter deals out each number once, and a sparse histogram needs
// no copies.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}
// RUN: %{cpu} KFE_PROFILE=%t.json %t
// RUN: %{profile} 'kernel_launches == 6'

#include <stdio.h>
#include <stdlib.h>

enum { N = 70001, SIDE = 130, BINS = 1 << 20 };

static unsigned mix(unsigned x) { return (x *= 2654435761u) ^ x >> 15; }

// The order of the entries is open, but not their set.
static void show(const unsigned *list, long count) {
  unsigned sum = 0, gaps = 0;
  for (long i = 0; i < count; i++)
    sum += mix(list[i]), gaps += list[i] == 0;
  printf("%ld %u %u %u\n", count, sum, gaps, list[count]);
}

static void compact(int n, const unsigned *x, unsigned *out) {
  int count = 3;
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: counter reserved in blocks
#pragma kfe parallel inout(out[0 : n + 4])
  for (int i = 0; i < n; i++)
    if (x[i] % 3 == 0) {
      int at;
#pragma kfe atomic
      at = count++;
      out[at] = i + 1;
    }
  show(out, count);
}

static void pairs(int side, const unsigned *x, unsigned *out) {
  long count = 0;
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: counter reserved in blocks
#pragma kfe parallel collapse(2) inout(out[0 : side * side * 2])
  for (int i = 0; i < side; i++)
    for (int j = 0; j < side; j++)
      if (x[i] < x[j]) {
        long end;
#pragma kfe atomic
        end = count += 2;
        out[end - 2] = i + 1, out[end - 1] = j + N;
      }
  show(out, count);
}

// The first call takes one kernel. The second has copies, which another folds.
static void histogram(int n, const unsigned *x, int bins, unsigned *counts) {
#pragma kfe parallel reduction(+ : counts[0 : bins])
  for (int i = 0; i < n; i++)
    counts[x[i] % bins] += i + 1;
  show(counts, bins - 1);
}

int main(void) {
  unsigned *x = malloc(N * sizeof *x);
  for (int i = 0; i < N; i++)
    x[i] = mix(i);
  compact(N, x, calloc(N + 4, sizeof *x));
  compact(0, x, calloc(4, sizeof *x));
  compact(5, x, calloc(9, sizeof *x));
  pairs(SIDE, x, calloc(SIDE * SIDE * 2, sizeof *x));
  unsigned *counts = calloc(BINS, sizeof *counts);
  histogram(3000, x, BINS, counts);
  histogram(3000, x, 100, counts);
}
