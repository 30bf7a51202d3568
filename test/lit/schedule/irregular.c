// Bins by key, cut-off tests and 128-bit products give the sequential bits.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}

#include "guarded.h"
#include <math.h>

enum { CELLS = 9, ROOM = 70 };

// Cells hold up to ROOM members, so the queue fills in the middle of one. The
// inspector meets each cell many times, and must still find the last member.
NOINLINE static void forces(int n) {
  RANDOM(int, home, n, CELLS - 3, 1);
  RANDOM(int, count, CELLS, ROOM + 1, 1);
  RANDOM(int, members, CELLS *ROOM, n, 1);
  INEXACT(at, n);
  INEXACT(mass, n);
  INEXACT(force, n);
  INEXACT(fading, n);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: bins by key in lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int row = home[i] / 3; row < home[i] / 3 + 2; row++)
      for (int c = row * 3 + home[i] % 2; c < row * 3 + 3; c++)
        for (int k = 0; k < count[c]; k++) {
          int j = members[c * ROOM + k];
          float gap = at[i] - at[j];
          if (gap > -0.5f && gap < 0.3f)
            sum += mass[j] * gap / (1 + gap * gap) / (2 + mass[j] * mass[j]);
        }
    force[i] = sum;
  }
  SHOW(force);

  // The test reads the sum, so the sum cannot wait.
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: bins by key in lanes, contiguous
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float sum = 1;
    for (int row = home[i] / 3; row < home[i] / 3 + 2; row++)
      for (int c = row * 3 + home[i] % 2; c < row * 3 + 3; c++)
        for (int k = 0; k < count[c]; k++) {
          int j = members[c * ROOM + k];
          float gap = at[i] - at[j];
          if (gap < sum)
            sum += mass[j] * gap / (1 + gap * gap) / (2 + mass[j] * mass[j]);
        }
    fading[i] = sum;
  }
  SHOW(fading);
}

// The key is two words, from floats of both signs. With few cells the bins
// fill up, and with many they evict each other. The update must happen once.
NOINLINE static void bins(int n, int side) {
  INEXACT(x, n);
  INEXACT(y, n);
  INEXACT(field, (side + 3) * (side + 3));
  RANDOM(int, depth, (side + 3) * (side + 3), 4, 1);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: bins by key in lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    long row = (y[i] - 0.5f) * side;
    int column = x[i] * side, reach = x[i] < 0.25f ? 1 : 2;
    float sum = 0;
    for (long r = row; r < row + reach; r++)
      for (int c = column; c < column + reach; c++) {
        long cell = (r + side / 2) * (side + 3) + c;
        for (int k = 0; k < depth[cell]; k++)
          if (field[cell] > x[i] * k)
            sum += sqrtf(field[cell] + k * y[i]) / (1 + x[i]);
      }
    x[i] += sum;
  }
  SHOW(x);
}

// Each particle has its own list, so no two run the same loop.
NOINLINE static void lists(int n) {
  RANDOM(int, count, n, 2 * ROOM, 1);
  RANDOM(int, near, n * 2 * ROOM, n, 1);
  INEXACT(at, n);
  INEXACT(force, n);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: interleaved chunks within each
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int k = 0; k < count[i]; k++) {
      int j = near[i * 2 * ROOM + k];
      float gap = at[i] - at[j];
      if (gap > -0.5f && gap < 0.3f)
        sum += (at[near[j]] + at[near[j + 1]]) * gap * gap + at[near[j + 2]];
    }
    force[i] = sum;
  }
  SHOW(force);
}

// The long iterations may all lie in one core's share.
NOINLINE static void activeRegion(int n) {
  INEXACT(x, n);
  // CHECK: [[#@LINE+2]]:{{.*}} interleaved chunks [
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    if (x[i] > 0.9f)
      for (int k = 0; k < 1000; k++)
        x[i] = x[i] * 0.5f + k;
  SHOW(x);
}

NOINLINE static void montgomery(int n, unsigned long p, unsigned long inverse) {
  RANDOM(unsigned long, x, n, -1u, 0x3fffffc1ul);
  RANDOM(unsigned long, y, n, -1u, 0xfffffffbul);
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: 8 lanes
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned __int128 product = (unsigned __int128)x[i] * y[i];
    unsigned long high = product >> 64,
                  times = (unsigned long)product * inverse;
    unsigned long excess = (unsigned __int128)times * p >> 64;
    x[i] = high < excess ? high - excess + p : high - excess;
  }
  SHOW(x);
}

int main(void) {
  forces(203);
  bins(3, 4);
  bins(5003, 4);
  bins(5003, 50);
  lists(101);
  activeRegion(301);
  montgomery(1007, 0x3fffffffffff0001, 0xc001000100010001);
}
