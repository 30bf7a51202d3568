// Lanes go across independent lines, wherever those are in the nest. Each
// kernel also runs with lines that depend on each other.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}

#include <stdio.h>

#define NOINLINE __attribute__((noinline))

enum { PLANES = 3, SIDE = 37, LONG_ROW = 2100, CELLS = 20 * LONG_ROW };
static unsigned long x[PLANES][CELLS], y[PLANES][CELLS];

static void show(const char *name) {
  unsigned long digest = 0;
  for (int k = 0; k < PLANES; k++)
    for (int e = 0; e < CELLS; e++) {
      digest = digest * 31 + (x[k][e] ^ x[k][e] >> 32);
      x[k][e] = (e + k) * 2654435761ul, y[k][e] = e % 19;
    }
  printf("%s %lx\n", name, digest);
}

// The work array is declared for the plane, but each line fills it afresh.
NOINLINE static void sweep(int n, long across, long along) {
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: inner loops in lanes
#pragma kfe parallel
  for (int k = 0; k < PLANES; k++) {
    unsigned long work[SIDE];
    for (int line = 0; line < n; line++) {
      unsigned long *own = x[k] + line * across;
      work[0] = own[0];
      for (int s = 1; s < n; s++) {
        unsigned long v = (work[s - 1] >> 3) + own[s * along];
        v ^= v << 5, v += v >> 7, v ^= v << 11, v += v >> 2;
        v ^= v << 3, v += v >> 9, v ^= v << 13, v += v >> 4;
        work[s] = v;
      }
      for (int s = n - 2; s > 0; s--)
        own[s * along] = work[s] + (own[(s + 1) * along] >> 1);
    }
  }
  show("sweep");
}

// Here each line starts from what the last one left.
NOINLINE static void carry(int n) {
#pragma kfe parallel
  for (int k = 0; k < PLANES; k++) {
    unsigned long work[SIDE] = {1};
    for (int line = 0; line < n; line++) {
      work[0] += work[n - 1];
      for (int s = 1; s < n; s++)
        x[k][s * SIDE + line] = work[s] = work[s - 1] + x[k][s * SIDE + line];
    }
  }
  show("carry");
}

NOINLINE static void transform(int rows, int n, long pitch, int skip) {
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: inner loops in lanes
#pragma kfe parallel
  for (int k = 0; k < PLANES; k++)
    for (int row = 0; row < rows; row++) {
      unsigned long *own = x[k] + row * pitch;
      for (int half = skip; half < n; half *= 2)
        for (int base = 0; base < n; base += 2 * half)
          for (int e = base; e < base + half && e + half < n; e += skip) {
            unsigned long a = own[e], b = own[e + half] >> 1;
            own[e] = a + b, own[e + half] = a - b;
          }
    }
  show("transform");
}

// The last vector overlaps the one before, and must not add twice.
NOINLINE static void fields(int n) {
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 8 lanes across level 1
#pragma kfe parallel
  for (int k = 0; k < PLANES; k++)
    for (long i = 0; i < n; i++)
      for (int f = 0; f < 5; f++)
        x[k][i * 5 + f] += y[k][i * 5 + f + 5];
  show("fields");
}

// The private array is too large for a work-item, and takes a masked scatter.
NOINLINE static void scatter(int n) {
#pragma kfe parallel
  for (int k = 0; k < PLANES; k++) {
    unsigned long table[5000];
    for (int e = 0; e < 2 * n; e++)
      table[e] = e;
    for (int e = 0; e < n; e++)
      if (y[k][e] > 7)
        table[2 * e] = x[k][e] + (x[k][e] >> 7);
    for (int e = 0; e < n; e++)
      x[k][e] = table[2 * e] + table[n - e];
  }
  show("scatter");
}

int main(void) {
  show("start");
  sweep(SIDE, 1, SIDE);
  sweep(SIDE, SIDE, 1);
  sweep(SIDE, 1, 5);
  sweep(SIDE, SIDE - 3, 1);
  sweep(5, 1, 5);
  carry(SIDE);
  transform(19, 50, 50, 1);
  transform(19, 50, 40, 1);
  transform(19, 50, 1, 25);
  transform(19, LONG_ROW, LONG_ROW, 1);
  fields(1), fields(SIDE);
  scatter(2001);
}
