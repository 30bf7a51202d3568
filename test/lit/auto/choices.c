// Which loops --offload-auto takes, and why it leaves the others.

// RUN: clang -O2 -w -ffp-contract=off %s -lm -o %t && %t > %t.expected
// RUN: kfe-cc -O2 -Werror -ffp-contract=off --offload-auto -Rpass=kfe -Rpass-missed=kfe %s -lm -o %t \
// RUN:   2> %t.remarks
// RUN: grep -E 'extracted kernel|keeps its order|must keep' %t.remarks | sort -s -t: -k2,2n \
// RUN:   | grep -v kfe-short | FileCheck %s --implicit-check-not=extracted
// RUN: env KFE_OFFLOAD=require KFE_PROFILE=%t.json %t 2>&1 | diff %t.expected -
// RUN: %{profile} 'all(l["device_runs"] for l in loops)' 'sum(l["host_runs"] for l in loops) == 2'
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t 2>&1 | diff %t.expected -
// RUN: kfe-cc -O0 -Werror -ffp-contract=off --offload-auto %s -lm -o %t
// RUN: env KFE_OFFLOAD=require %t 2>&1 | diff %t.expected -

// RUN: kfe-cc -O2 -ffast-math --offload-auto -Rpass=kfe -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FAST

#include <math.h>
#include <stdio.h>

enum { N = 40, M = N * N };
static float a[M], b[M];
static int counts[16];
static volatile int flag;

static void eliminate(int n, float *m) {
  // CHECK: :[[#@LINE+1]]:{{.*}} if they do, '#pragma kfe parallel' takes it
  for (int p = 0; p < 3; p++)
    // CHECK: :[[#@LINE+1]]:{{.*}} extracted
    for (int i = p + 1; i < n; i++)
      for (int j = p + 1; j < n; j++)
        m[i * n + j] -= m[i * n + p] * m[p * n + j] / 64;
}

// A triangle and its mirror image meet only if the rows are too short.
static void symmetrise(int n, int pitch, const float *in, float *out) {
  // CHECK: :[[#@LINE+1]]:{{.*}} extracted
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      out[i * pitch + j] = out[j * pitch + i] = in[i] + 2 * in[j];
}

static void transpose(const float in[100][16], float out[16][100]) {
  // CHECK: :[[#@LINE+1]]:{{.*}} extracted {{.*}} 2 parallel levels
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 16; j++)
      out[j][i] = in[i][j];
}

static float total(int n, const float *x) {
  float sum = 0;
  // FAST: :[[#@LINE+2]]:{{.*}} 'sum' is a sum
  // CHECK: :[[#@LINE+1]]:{{.*}} another order would round 'sum' differently
  for (int i = 0; i < n; i++)
    sum += x[i];
  return sum;
}

// The second launch must notice that the remainder overwrites its input.
static float smooth(int n, const float *x, float *y) {
  float level = 0;
  // CHECK: :[[#@LINE+2]]:{{.*}} extracted
  // CHECK: :[[#@LINE+1]]:{{.*}} the host runs the part that must keep its order
  for (int i = 0; i < n; i++)
    y[i] = level = level / 2 + sqrtf(fabsf(x[i])) / (1 + x[i] * x[i]);
  return level;
}

static void scratch(int n, const float *x, float *y) {
  float window[3];
  // CHECK: :[[#@LINE+1]]:{{.*}} extracted
  for (int i = 0; i < n - 2; i++) {
    for (int k = 0; k < 3; k++)
      window[k] = x[i + k];
    y[i] = window[i % 3];
    counts[(int)fabsf(x[i]) % 16]++;
  }
}

static void others(int n) {
  // CHECK: :[[#@LINE+1]]:{{.*}} it does not use its counter
  for (int step = 0; step < 500; step++)
    a[0] += 1;
  // CHECK: :[[#@LINE+1]]:{{.*}} it has a volatile access
  for (int i = 0; i < n; i++)
    a[i] += flag;
#pragma kfe serial
  // CHECK: :[[#@LINE+1]]:{{.*}} a directive keeps it
  for (int i = 0; i < n; i++)
    a[i] += 1;
}

#pragma kfe serial
int main(void) {
  for (int i = 0; i < M; i++)
    a[i] = i * 7919 % 101 / 8.0f;
  eliminate(N, a);
  symmetrise(N, N, a, b);
  symmetrise(N, N - 3, a, b);
  transpose((void *)b, (void *)a);
  printf("%a\n", total(M, b));
  printf("%a\n", smooth(M, a, b));
  printf("%a\n", smooth(M - 1, b, b + 1));
  scratch(M, b, a);
  others(M);
  printf("%a %d %d\n", total(M, a), counts[0], counts[1]);
}
