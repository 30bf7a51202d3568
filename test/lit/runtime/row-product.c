// The inspector of a product through row pointers reports each element a few
// times, not once for each multiplication.
//
// RUN: %{expect}
// RUN: kfe-cc -O2 %{flags} -DCOUNTS %s -Wl,--wrap=kfe_span -o %t
// RUN: %{shared} %t %{same}
// RUN: %{copy} %t %{same}

#include "loops.h"
#include <assert.h>
#include <stdint.h>

enum { N = 50 };
static _Atomic int reports;

#ifdef COUNTS
void __real_kfe_span(void *, uint64_t, uint64_t, uint64_t, uint64_t);
void __wrap_kfe_span(void *spans, uint64_t access, uint64_t base,
                     uint64_t begin, uint64_t end) {
  reports++;
  __real_kfe_span(spans, access, base, begin, end);
}
#endif

int main(void) {
  static unsigned *a[N], *b[N], *c[N];
  for (int r = 0; r < N; r++)
    a[r] = numbers(N), b[r] = numbers(N), c[r] = numbers(N);
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * b[k][j];
  for (int r = 0; r < N; r++)
    show(N, c[r]);
#ifdef COUNTS
  assert(reports > 0 && reports < 4 * N * N);
#endif
}
