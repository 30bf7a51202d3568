// RUN: kfe-cc -O2 -Rpass=kfe %s -o %t 2>&1 | FileCheck %s
// RUN: env KFE_OFFLOAD=require KFE_SCHEDULE=cpu %t

#include <assert.h>
#include <limits.h>

enum { N = 1024 };

int a[N], quotient[N], rest[N], guarded[N];
unsigned unsigned_quotient[N], unsigned_rest[N];

// CHECK: CPU shape: 16 lanes
static void divide(int n, int d, int maybe_zero) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    quotient[i] = a[i] / d;
    rest[i] = a[n - 1 - i] % d;
    unsigned_quotient[i] = (unsigned)a[i] / d;
    unsigned_rest[i] = (unsigned)a[n - 1 - i] % d;
    guarded[i] = a[i] % 2 && maybe_zero ? a[i] / maybe_zero : 0;
  }
}

int main(void) {
  int divisors[] = {1,     -1,    2,       3,       -7,      641,
                    65536, 65537, INT_MAX, INT_MIN, -INT_MAX};
  for (int k = 0; k < sizeof divisors / sizeof *divisors; k++) {
    int d = divisors[k], maybe_zero = k % 2 ? d : 0;
    // Multiples and their neighbours, the ends of the range, and noise.
    for (unsigned i = 0; i < N; i++) {
      unsigned kinds[] = {i / 16 * d + i % 3 - 1, INT_MAX - 64u + i / 4,
                          -(i / 4), i * 2654435761u};
      a[i] = d == -1 && kinds[i % 4] == 1u << 31 ? 0 : kinds[i % 4];
    }
    divide(N, d, maybe_zero);
    for (int i = 0; i < N; i++) {
      assert(quotient[i] == a[i] / d && rest[i] == a[N - 1 - i] % d);
      assert(unsigned_quotient[i] == (unsigned)a[i] / d);
      assert(unsigned_rest[i] == (unsigned)a[N - 1 - i] % d);
      assert(guarded[i] == (a[i] % 2 && maybe_zero ? a[i] / maybe_zero : 0));
    }
  }
}
