// An inspector visits only the ends of a loop whose indices are linear, and all
// of any other. With copies, a range that is too short gives wrong sums.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: %{copy} %t %{same}
// RUN: kfe-cc -O0 %{flags} %s -o %t
// RUN: %{copy} %t %{same}
// RUN: kfe-cc -O0 -S -emit-llvm -fno-discard-value-names %{flags} %s -o - \
// RUN:   | FileCheck %s

#include "loops.h"

enum { N = 4, Size = 4000 };
static int first[N] = {2000, 1990, 2010, 2003};
static unsigned sums[N];

// CHECK-LABEL: define {{.*}} @rising_{{.*}}.inspect(
// CHECK: %jumps
static void rising(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < m; j++)
      sums[i] += x[first[i] + 3 * j];
}

// CHECK-LABEL: define {{.*}} @falling_{{.*}}.inspect(
// CHECK: %jumps
static void falling(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    int j = m, at = first[i];
    do {
      sums[i] += x[at];
      at -= 7;
    } while (--j > 0);
  }
}

// CHECK-LABEL: define {{.*}} @nested_{{.*}}.inspect(
// CHECK-COUNT-2: %jumps{{.*}} = and
static void nested(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < m; j++)
      for (int k = m; k > -2; k -= 2)
        sums[i] += x[first[i] + j * k + 20 * j];
}

// These have their extremes in the middle.

static void arch(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < m; j++)
      sums[i] += x[first[i] + j * (m - j)];
}

static void accelerating(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0, at = first[i]; j < m; j++, at += m - 2 * j)
      sums[i] += x[at];
}

static void guarded(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < m; j++)
      if (j % 9 == 4)
        sums[i] += x[first[i] + 11 * j];
}

static void shrinking(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < m; j++)
      for (int k = 2 * j; k < m; k++)
        sums[i] += x[first[i] + 30 * j];
}

static void wrapping(int m, const unsigned *x) {
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    signed char at = 0;
    for (int j = 0; j < m; j++, at += 8)
      sums[i] += x[first[i] + at];
  }
}

int main(void) {
  void (*loops[])(int, const unsigned *) = {rising,    falling,      nested,
                                            arch,      accelerating, guarded,
                                            shrinking, wrapping};
  const int lengths[] = {0, 1, 2, 3, 4, 5, 34};
  for (int l = 0; l < 8; l++)
    for (int k = 0; k < 7; k++) {
      loops[l](lengths[k], numbers(Size));
      show(N, sums);
    }
}
