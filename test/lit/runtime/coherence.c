// A seeded mixture of launches and host accesses on overlapping parts of one
// array gives the sequential result, however little memory the device has.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t %{same}
// RUN: %{copy} KFE_MEMORY_LIMIT=12K %t %{same}
// RUN: env KFE_MEMORY=copy %t %{same}
// RUN: kfe-cc -O0 -fsanitize=address %{flags} %s -o %t.asan
// RUN: %{copy} ASAN_OPTIONS=detect_leaks=0 %t.asan %{same}

#include "loops.h"
#include <string.h>

enum { Half = 4000, Longest = 1000 };

static unsigned seed = 1;
static long below(long limit) {
  return ((seed = seed * 1664525u + 1013904223u) >> 8) % limit;
}

static unsigned step(unsigned *a, unsigned *index, int inRegion) {
  long n = 1 + below(Longest), side = below(2);
  unsigned *from = a + side * Half + below(Half - Longest);
  unsigned *to = a + !side * Half + below(Half - Longest);
  switch (below(inRegion ? 8 : 13)) {
  case 0:
    blend(n, below(2) ? from : to, to);
    break;
  case 1:
    block(1 + n / 112, 1 + below(100), 100, from, to);
    break;
  case 2:
    someOf(n, from, to);
    break;
  case 3:
    gather(n, index, from, to);
    break;
  case 4:
    return total(n, from);
  case 5: {
#pragma kfe update host(to[0 : 2])
    to[1] += to[0];
#pragma kfe update device(to[1 : 1])
    break;
  }
  case 6: {
    long k = below(Longest);
    index[k] = below(Longest);
#pragma kfe update device(index[k : 1])
    break;
  }
  case 7:
#pragma kfe parallel if (0)
    for (long i = 0; i < n; i++)
      to[i] ^= from[i];
    break;
  case 8:
    return from[n - 1];
  case 9:
    memcpy(to, from, n * sizeof *to);
    break;
  case 10:
    for (int i = n - 1; i > 0; i -= 3)
      to[i] += from[i - 1];
    break;
  case 11:
    memset(to, n, n);
    break;
  default:
    if (below(8) == 0)
      show(2 * Half, a);
  }
  return 0;
}

int main(void) {
  unsigned *a = numbers(2 * Half), *index = numbers(Longest), seen = 0;
  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 500; i++)
      seen = seen * 31 + step(a, index, 0);
#pragma kfe data inout(a[0 : 2 * Half]) in(index[0 : Longest])
    for (int i = 0; i < 200; i++) {
      seen = seen * 31 + step(a, index, 1);
      free(strdup("an opaque call"));
    }
    printf("%u\n", seen);
    show(2 * Half, a);
  }
}
