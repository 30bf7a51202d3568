// Only what is needed is copied, in each direction. Each array is 40000 bytes.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t && kfe-cc -O0 %{flags} %s -o %t.O0
// RUN: %{shared} %t %{same}
// RUN: %{profile} 'bytes_to_device + bytes_from_device < 100'
// RUN: %{copy} %t %{same}
// RUN: %{copy} %t.O0 swap
// RUN: %{profile} '40000 < bytes_to_device < 41000' '40000 < bytes_from_device < 41000'
// RUN: %{copy} %t swap
// RUN: %{profile} '40000 < bytes_to_device < 41000' '40000 < bytes_from_device < 41000'
// RUN: %{copy} %t block
// RUN: %{profile} 'bytes_to_device == bytes_from_device == 8000' 'transfers <= 4'
// RUN: %{copy} %t index
// RUN: %{profile} 'loops[0]["inspections"] == 2' 'bytes_to_device == 80004'
// RUN: %{copy} %t clock
// RUN: %{profile} 'bytes_to_device == bytes_from_device == 40000'
// RUN: %{copy} %t sparse
// RUN: %{profile} '[l["inspections"] for l in loops] == [0, 5]'
// RUN: %{copy} %t region
// RUN: %{profile} 'bytes_to_device == bytes_from_device == 40000'

#include "loops.h"
#include <string.h>
#include <time.h>

enum { N = 10000 };

// The spare array goes neither way, and the host takes only the edge.
void swap(unsigned *a) {
  unsigned *spare = malloc(N * sizeof *a), *now = a, *next = spare;
  for (int step = 0; step < 20; step++) {
    for (int i = 0; i < 9; i++)
      now[i] += step;
    blend(N, now, next);
    printf("%u\n", next[N / 2]);
    unsigned *old = now;
    now = next;
    next = old;
  }
  free(spare);
}

void lookUp(unsigned *a) {
  unsigned *index = numbers(N), *table = numbers(N);
  for (int step = 0; step < 20; step++) {
    gather(N, index, table, a);
    if (step == 10)
      index[5] = 7;
  }
}

void timed(unsigned *a) {
  for (int step = 0; step < 3; step++) {
    blend(N, a, a);
    clock();
  }
}

// Inspected twice at first, since the device has just made the columns; once
// more before the hash is taken; and twice when they change behind KFE's back.
void sparse(unsigned *a) {
  unsigned *start = numbers(101), *column = numbers(N), *x = numbers(4 * N);
  for (int row = 0; row <= 100; row++)
    start[row] = 50 * row;
  blend(N, column, column);
  for (int step = 0; step < 20; step++) {
#pragma kfe parallel
    for (int row = 0; row < 100; row++)
      for (unsigned k = start[row]; k < start[row + 1]; k++)
        a[row] += x[column[k]];
    if (step == 10)
      sscanf("39999", "%u", &column[77]);
    free(strdup("an opaque call"));
  }
}

void region(unsigned *a) {
  static unsigned work[N];
  void (*volatile opaque)(long, const unsigned *, unsigned *) = blend;
#pragma kfe data inout(a[0 : N]) scratch(work)
  for (int step = 0; step < 20; step++) {
#pragma kfe data in(a[0 : 10])
    opaque(N, a, work);
    opaque(N, work, a);
  }
}

int main(int argc, char **argv) {
  unsigned *a = numbers(N);
  if (argc == 1 || !strcmp(argv[1], "swap"))
    swap(a);
  show(N, a);
  if (argc == 1 || !strcmp(argv[1], "block"))
    block(50, 40, 100, a, a);
  show(N, a);
  if (argc == 1 || !strcmp(argv[1], "index"))
    lookUp(a);
  show(N, a);
  if (argc == 1 || !strcmp(argv[1], "clock"))
    timed(a);
  if (argc == 1 || !strcmp(argv[1], "sparse"))
    sparse(a);
  if (argc == 1 || !strcmp(argv[1], "region"))
    region(a);
  show(N, a);
}
