// Which loops give the same bits on host and device, and that they then do.
// RUN: kfe-cc -O2 -DALL -mllvm -kfe-print-analysis -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: kfe-cc -O2 -DALL -mfma -mllvm -kfe-print-analysis -c %s -o %t.o 2>&1 | FileCheck %s
//
// The host's `simd` reductions are still vectorised.
// RUN: kfe-cc -O2 -DALL -mfma --offload-openmp -Werror -c %s -o %t.o
//
// RUN: kfe-cc -O2 -ffast-math -mllvm -kfe-print-analysis -c %s -o %t.o 2>&1 | not grep "gives the host"
//
// DEFINE: %{flags} =
// DEFINE: %{check} = kfe-cc %{flags} %s -o %t -lm && env KFE_OFFLOAD=off %t > %t.host && \
// DEFINE:   env KFE_OFFLOAD=require %t | diff %t.host -
// REDEFINE: %{flags} = -O2
// RUN: %{check}
// REDEFINE: %{flags} = -O3 -march=native
// RUN: %{check}
// REDEFINE: %{flags} = -O0 -march=native
// RUN: %{check}
// REDEFINE: %{flags} = -O3 -march=native -ffp-contract=fast
// RUN: %{check}

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum { N = 1000 };
static double x[N], y[N], scale = 0.1;
static const double weight[3] = {1. / 3, 1. / 7, 1. / 9};

static double blend(double a, double b, double c) { return a * b - c; }

// The host sees more constants than the kernel, and could fold their products.
// CHECK: gives the host's bits
void arithmetic(double factor) {
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    double sum = factor * 0.7 + x[i];
    for (int k = 0; k < 3; k++)
      sum += weight[k] * 0.3 + blend(x[i], weight[k], sum);
    for (int k = 0; k < i; k++)
      sum += x[k] * sqrt(x[i] + k) / (k + 3);
    y[i] = fmax(sum, 0.5) + floor(sum);
  }
}

#ifdef ALL
#define LOOP _Pragma("kfe parallel") for (int i = 0; i < N; i++)

// CHECK: gives the host's bits
int whole(int sum) {
  LOOP sum += x[i] > 0;
  return sum;
}

// CHECK-COUNT-5: may round otherwise
double reordered(double sum) {
  LOOP sum += x[i];
  return sum;
}
void transcendental(void) { LOOP y[i] = exp(x[i]); }
void eitherZero(void) { LOOP y[i] = fmax(x[i], 0); }
void ownLibrary(double complex *z) { LOOP z[i] /= z[i] + 1; }
void innerSum(void) {
  LOOP {
    double sum = 0;
#pragma kfe parallel
    for (int k = 0; k < N; k++)
      sum += x[k] * i;
    y[i] = sum;
  }
}
#endif

#ifdef _OPENMP
void rows(int n, const double *a) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; k++)
      sum += a[i * n + k] * x[k];
    y[i] = sum;
  }
}
#endif

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = 1. / (i + 3);
  arithmetic(scale);
  for (int i = 0; i < N; i++)
    printf("%a\n", y[i]);
}
