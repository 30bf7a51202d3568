// Rows that a loop comes back to are copied, and that loop is jammed. Each
// kernel also runs with rows that are empty, too few or too long.

// RUN: clang %{expect}
// RUN: %{tuned} | FileCheck %s
// RUN: %{check}

#include <stdio.h>

#define NOINLINE __attribute__((noinline))

enum { LONG_ROW = 4200, CELLS = 21 * LONG_ROW };
static float in[CELLS], out[CELLS];

static void show(const char *name) {
  double digest = 0;
  for (int e = 0; e < CELLS; e++) {
    digest += out[e] * (e % 101 + 1.0);
    in[e] = e * 37 % 211 / 97.0f - 1, out[e] = e % 7;
  }
  printf("%s %a\n", name, digest);
}

NOINLINE static void nearest(int points, int others, int length) {
  // CHECK: [[#@LINE+2]]:{{.*}} 16 lanes across level 0, reused rows copied
#pragma kfe parallel
  for (int i = 0; i < points; i++) {
    float best = 1e30f;
    int which = -1;
    for (int j = 0; j < others; j++) {
      float sum = 0;
      for (int d = 0; d < length; d++) {
        float gap = in[i * length + d] - in[j * length + d + 5];
        sum += gap * gap;
      }
      if (sum < best)
        best = sum, which = j;
    }
    out[i] = which < 0 ? 0 : best + which;
  }
  show("nearest");
}

// The lanes leave the loop at different times, and the first never enters it.
NOINLINE static void blend(int rows, int length) {
  // CHECK: [[#@LINE+2]]:{{.*}} lanes across level 0, {{.*}}reused rows copied
#pragma kfe parallel
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < i; j++) {
      float run = j;
      for (int d = 0; d < length; d++) {
        run = run / 2 + in[j * length + d];
        out[i * length + d] = out[i * length + d] / 2 + run;
      }
    }
  show("blend");
}

// The second loop must find what the first has left.
NOINLINE static void twice(int rows, const int *start) {
  // CHECK: [[#@LINE+2]]:{{.*}} reused rows copied
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    float *row = out + start[i];
    for (int j = 0; j < 40; j++) {
      float run = j;
      for (int d = 0; d < 70; d++)
        row[d] = row[d] / 2 + (run = run / 2 + in[j + d]);
    }
    for (int j = 0; j < 30; j++) {
      float run = j;
      for (int d = 0; d < 70; d++)
        row[d] = row[d] - (run = run / 4 - in[j + d]);
    }
  }
  show("twice");
}

// LLVM counts the passes in integers of two bits.
NOINLINE static void oddBound(int rows, int length) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    float best = 0;
    for (int j = 0; j < 40 + (i & 3) * 8; j++) {
      float sum = 0;
      for (int d = 0; d < length; d++)
        sum += in[i * length + d] * in[j * length + d];
      best = best / 2 + sum;
    }
    out[i] = best;
  }
  show("oddBound");
}

// Here each pass needs elements that the last has written further on.
NOINLINE static void shift(int rows, int length) {
#pragma kfe parallel
  for (int i = 0; i < rows; i++) {
    float row[64];
    for (int d = 0; d <= length; d++)
      row[d] = in[i + d];
    for (int j = 0; j < rows; j++)
      for (int d = 0; d < length; d++)
        row[d] = row[d + 1] / 2 + in[j];
    out[i] = row[0] + row[length / 2];
  }
  show("shift");
}

// The middle element's address does not change along the row, but each lane
// has its own array.
NOINLINE static void median(int rows, int width) {
  // CHECK: [[#@LINE+2]]:{{.*}} CPU shape: inner loops in lanes
#pragma kfe parallel
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < width; x++) {
      float v[9];
      for (int k = 0; k < 9; k++)
        v[k] = in[(y + k / 3) * width + x + k % 3];
      for (int a = 0; a < 5; a++)
        for (int b = a + 1; b < 9; b++)
          if (v[b] < v[a]) {
            float larger = v[a];
            v[a] = v[b], v[b] = larger;
          }
      out[y * width + x] = v[4];
    }
  show("median");
}

int main(void) {
  show("start");
  nearest(37, 29, 23), nearest(37, 0, 23), nearest(37, 4, 0);
  nearest(5, 29, 23), nearest(19, 6, LONG_ROW);
  blend(53, 23), blend(53, 0), blend(7, 40), blend(19, LONG_ROW);
  int start[37];
  for (int i = 0; i < 37; i++)
    start[i] = i * 5 % 37 * 70;
  twice(37, start);
  oddBound(37, 23);
  shift(37, 41);
  median(5, 53);
}
