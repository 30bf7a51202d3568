// A body that a driver would take long to build in lanes stays scalar.
// RUN: kfe-cc -O1 -Rpass=kfe -c %s -o %t.o 2>&1 | FileCheck %s

#define STEP(k)                                                                \
  if ((x ^ y) & 1 << (k) % 19)                                                 \
    x = x * 583 + a[i + (k)];                                                  \
  y = (y ^ x) * (x + y) * (y | 5) + (y >> 3);
#define FOUR(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3)
#define TWENTY(k) FOUR(k) FOUR(k + 4) FOUR(k + 8) FOUR(k + 12) FOUR(k + 16)

// CHECK: CPU shape: {{[0-9]+}} lanes
void few(int n, const unsigned *a, unsigned *to) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned x = i, y = 1;
    FOUR(0)
    to[i] = x + y;
  }
}

// CHECK: CPU shape: contiguous chunks
void many(int n, const unsigned *a, unsigned *to) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned x = i, y = 1;
    TWENTY(0) TWENTY(20) TWENTY(40) TWENTY(60) to[i] = x + y;
  }
}
