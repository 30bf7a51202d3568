// Every form of `atomic` gives what the plain statement gives, in C and C++,
// and is one atomicrmw where that means the same.
// RUN: %pragmas -Wall -Werror %s | %annotate | FileCheck %s
// RUN: clang -w %s -lm -o %t.plain && %t.plain > %t.want
// RUN: clang -fpass-plugin=%kfe-plugin %s -lm -o %t && %t | diff %t.want -
// RUN: clang++ -O2 -fpass-plugin=%kfe-plugin -x c++ %s -o %t && %t | diff %t.want -

#include <math.h>
#include <stdio.h>

#define ATOMIC _Pragma("kfe atomic")

static int calls;
static int next(void) { return ++calls; }

// CHECK-LABEL: define {{.*}} @single(
void single(int *i, unsigned long *u, float *f, double *d, long e) {
  struct {
    int narrow : 5;
  } bits;
  double v;
  ATOMIC i[next() & 1] += next() * 0 + 3; // CHECK: atomicrmw add {{.*}} monotonic, {{.*}} !kfe.atomic
  ATOMIC i[0] -= e;                       // CHECK: atomicrmw sub ptr %{{.*}}, i32
  ATOMIC(*u) = e ^ *u;                    // CHECK: atomicrmw xor
  ATOMIC v = (char)i[1]--;                // CHECK: atomicrmw sub
  ATOMIC bits.narrow = i[1] |= 64;        // CHECK: atomicrmw or
  ATOMIC *d = ++*f;                       // CHECK: atomicrmw fadd
  ATOMIC *d = fmax(v, *d);                // CHECK: atomicrmw fmax
  ATOMIC if ((int)e < i[0]) i[0] = (int)e; // CHECK: atomicrmw min
  ATOMIC if (*u < 9ul) { *u = 9ul; }      // CHECK: atomicrmw umax
  printf("%g %d\n", v, bits.narrow);
}

// CHECK-LABEL: define {{.*}} @retried(
// CHECK-NOT: atomicrmw
// CHECK: load atomic i32, {{.*}} monotonic, {{.*}} !kfe.atomic
// CHECK-COUNT-9: cmpxchg {{.*}} monotonic monotonic, {{.*}} !kfe.atomic
// CHECK-NOT: atomicrmw
void retried(int *i, unsigned long *u, float *f, double *d, long e) {
  long v;
  ATOMIC i[0] *= 1.5;
  ATOMIC i[1] = next() - i[1];
  ATOMIC v = *u <<= 3;
  ATOMIC *f += 0.1;
  ATOMIC *f = fmin(*f, e + 0.3);
  ATOMIC if (sqrt(e + 9.0) > *d) *d = sqrt(e + 9.0);
  ATOMIC if (e * 5000000000 < i[0]) i[0] = e * 5000000000;
  ATOMIC i[1] = i[1] > e ? i[1] : e;
  ATOMIC *u += *u;
  printf("%ld\n", v);
}

int main(void) {
  int i[2] = {1000, -70};
  unsigned long u = 5;
  float f = 0.25f;
  double d = -3;
  for (long e = -4; e < 5; e++) {
    (e & 1 ? single : retried)(i, &u, &f, &d, e);
    printf("%d %d %lu %a %a %d\n", i[0], i[1], u, f, d, calls);
  }
}
