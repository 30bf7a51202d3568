// RUN: kfe-cc -O2 %s -o %t -lm
// DEFINE: %{fails} = not env KFE_CHECK=1 KFE_OFFLOAD=require %t
// RUN: %{fails} scatter 2>&1 | FileCheck %s --check-prefix=SCATTER
// RUN: %{fails} gather 2>&1 | FileCheck %s --check-prefix=GATHER
// RUN: %{fails} rows 2>&1 | FileCheck %s --check-prefix=ROWS
// RUN: %{fails} triangle 2>&1 | FileCheck %s --check-prefix=TRIANGLE
// RUN: %{fails} mixed 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: %{fails} narrow 2>&1 | FileCheck %s --check-prefix=NARROW
// RUN: %{fails} holes 2>&1 | FileCheck %s --check-prefix=HOLES
// RUN: %{fails} sweeps 2>&1 | FileCheck %s --check-prefix=SWEEPS
// RUN: %{fails} overrun 2>&1 | FileCheck %s --check-prefix=BEYOND
// RUN: %{fails} region 2>&1 | FileCheck %s --check-prefix=REGION
// RUN: %{fails} fused 2>&1 | FileCheck %s --check-prefix=FUSED
// RUN: %{fails} enter 2>&1 | FileCheck %s --check-prefix=ENTER

#include <stdlib.h>
#include <string.h>

enum { N = 100 };

static void scatter(int n, const int *to, int *sums) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    sums[to[i]] += i + 1;
  // SCATTER: violations.c:[[#@LINE-2]]: KFE_CHECK: the iterations are not independent:
  // SCATTER-SAME: iteration 7 writes element 7 of 'sums' (byte 28) at {{.*}}.c:[[#@LINE-2]],
  // SCATTER-SAME: iteration 90 reads element 7 of 'sums'
}

static void gather(int n, const int *from, int *cells) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    int seen = cells[from[i] + 1];
    cells[2 * i] = seen + 1;
  }
  // GATHER: iteration 2 writes element 4 {{.*}}.c:[[#@LINE-2]], and iteration 3 reads element 4 {{.*}}.c:[[#@LINE-3]];
}

static void rows(int n, int **row) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    row[i][0] = i + 1;
  // ROWS: 'row
}

static void triangle(int n, const int *to, int *grid) {
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      grid[i * n + to[j]] = j + 1;
  // TRIANGLE: iteration (90, 7) writes element 9007 {{.*}} iteration (90, 90) writes
}

static void mixed(int n, const int *to, int *counts, int *seen) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
#pragma kfe atomic
    counts[to[i]]++;
    seen[i] = counts[to[i] + 1];
  }
  // MIXED: iteration 0 reads element 1 of 'counts' {{.*}}.c:[[#@LINE-2]],
  // MIXED-SAME: iteration 1 updates element 1 of 'counts' {{.*}}.c:[[#@LINE-5]];
}

static void narrow(int n, const int *from, const int *table, int *got) {
#pragma kfe parallel in(table[0 : n - 1])
  for (int i = 0; i < n; i++)
    got[i] = table[from[i]];
  // NARROW: iteration 99 reads element 99 of 'table' {{.*}}, outside the stated section
}

static void holes(int n, const int *to, int *filled) {
#pragma kfe parallel out(filled[0 : n])
  for (int i = 0; i < n; i++)
    filled[to[i]] = 1;
  // HOLES: no iteration writes element 90 of 'filled' (byte 360), but its section is 'out'
}

// Whole rows are checked at once. The last element of one is the first of the next.
static void sweeps(int n, const int *to, int *grid) {
#pragma kfe parallel
  for (int i = 0; i < 50; i++)
    for (int j = n - 1; j >= 0; j--)
      grid[to[i] * (n - 1) + j] += i + 1;
  // SWEEPS: iteration 0 writes element 99 of 'grid' {{.*}} iteration 1 reads element 99 of
}

static void overrun(int n, const int *to, int *grid) {
#pragma kfe parallel inout(grid[0 : 50 * n - 1])
  for (int i = 0; i < 50; i++)
    for (int j = 0; j < n; j++)
      grid[to[i] * n + j] = j;
  // BEYOND: iteration 49 writes element 4999 of 'grid' {{.*}}, outside the stated section
}

static void region(int n, const int *to, int *filled) {
#pragma kfe data out(filled[0 : n])
  {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      filled[to[i]] = 1;
  }
  // REGION: violations.c:[[#@LINE-6]]: KFE_CHECK: nothing has written 'filled' (at byte 360)
}

static void fused(int n, const int *to, int *odd, int *all) {
#pragma kfe data out(odd[0 : n], all[0 : n])
  {
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      all[i] = to[i];
#pragma kfe parallel
    for (int i = 0; i < n; i++)
      if (all[i] != 3)
        odd[i] = 1;
  }
  // FUSED: nothing has written 'odd' (at byte 12)
}

static void enter(int n, int *edged) {
#pragma kfe enter scratch(edged[0 : n])
#pragma kfe parallel
  for (int i = 0; i < n - 1; i++)
    edged[i] = i;
#pragma kfe exit out(edged[0 : n])
  // ENTER: .c:[[#@LINE-1]]: KFE_CHECK: nothing has written 'edged' (at byte 396) since {{.*}}.c:[[#@LINE-5]],
}

int main(int argc, char **argv) {
  int n = N + argc - 2;
  int *to = calloc(n, sizeof *to), *a = calloc(n * n, sizeof *a);
  int *b = calloc(n, sizeof *b), **row = calloc(n, sizeof *row);
  for (int i = 0; i < n; i++) {
    to[i] = i == 90 ? 7 : i;
    row[i] = a + to[i];
  }
  if (!strcmp(argv[1], "scatter"))
    scatter(n, to, a);
  if (!strcmp(argv[1], "gather"))
    gather(n, to, a);
  if (!strcmp(argv[1], "rows"))
    rows(n, row);
  if (!strcmp(argv[1], "triangle"))
    triangle(n, to, a);
  if (!strcmp(argv[1], "mixed"))
    mixed(n, to, a, b);
  if (!strcmp(argv[1], "narrow"))
    narrow(n, to, a, b);
  if (!strcmp(argv[1], "holes"))
    holes(n, to, b);
  if (!strcmp(argv[1], "sweeps"))
    sweeps(n, to, a);
  if (!strcmp(argv[1], "overrun"))
    overrun(n, to, a);
  if (!strcmp(argv[1], "region"))
    region(n, to, a);
  if (!strcmp(argv[1], "fused"))
    fused(n, to, a, b);
  if (!strcmp(argv[1], "enter"))
    enter(n, a);
}
