// The tests share these loops, so that each kernel is built once.

#include <stdio.h>
#include <stdlib.h>

static inline void blend(long n, const unsigned *from, unsigned *to) {
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    to[i] = from[i] * 3 + (unsigned)i;
}

static inline void block(long rows, long columns, long pitch,
                         const unsigned *from, unsigned *to) {
#pragma kfe parallel collapse(2)
  for (long r = 0; r < rows; r++)
    for (long c = 0; c < columns; c++)
      to[r * pitch + c] = from[r * pitch + c] * 5 + (unsigned)r;
}

static inline void someOf(long n, const unsigned *from, unsigned *to) {
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    if (i > 0 && from[i] % 3 == 0)
      to[i] += from[i - 1];
}

static inline void gather(long n, const unsigned *index, const unsigned *table,
                          unsigned *to) {
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    to[i] = table[index[i]];
}

static inline unsigned total(long n, const unsigned *a) {
  unsigned sum = 0;
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    sum += a[i] * (unsigned)(i + 1);
  return sum;
}

static inline unsigned *numbers(long n) {
  unsigned *a = (unsigned *)malloc(n * sizeof *a);
  for (long i = 0; i < n; i++)
    a[i] = (unsigned)(i * 2654435761u % n);
  return a;
}

static inline void show(long n, const unsigned *a) {
  unsigned long hash = 0;
  for (long i = 0; i < n; i++)
    hash = hash * 31 + a[i];
  printf("%lu\n", hash);
}
