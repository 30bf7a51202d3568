// OpenMP promises the order within a chunk, a team of one and a `simd` loop, so
// an imported loop reaches the device only with a proof of independence.
//
// RUN: clang -O1 -fopenmp %s -o %t.plain && %t.plain > %t.expected
// RUN: kfe-cc -O2 -w --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t 2> %t.err | diff %t.expected -
// RUN: %{profile} '[l["device_runs"] for l in loops] == [0, 0, 0, 0, 1, 1, 1]'
// RUN: env KFE_OFFLOAD=prefer KFE_MEMORY=copy KFE_SCHEDULE=gpu %t 2> %t.err | diff %t.expected -
// RUN: %t | diff %t.expected -

#include <omp.h>
#include <stdio.h>

enum { N = 1 << 14, ROW = 32 };
static unsigned x[N], y[N + 1], order[N];

static void show(void) {
  unsigned long hash = 0;
  for (int i = 0; i < N; i++)
    hash = hash * 31 + y[i];
  printf("%lu\n", hash);
}

static void inOrder(void) {
#pragma omp parallel for schedule(static, 64)
  for (int i = 0; i < N; i++)
    y[i / 32] |= (x[i] & 1) << i % 32;
  show();
#pragma omp parallel for schedule(dynamic, ROW)
  for (int i = 0; i < N; i++)
    y[i] = x[i] + (i % ROW ? y[i - 1] : 0);
  show();
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < N; i++)
    y[x[i] % 100] += i;
  show();

  int threads = omp_get_max_threads(), next = 0;
  omp_set_num_threads(1);
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    int place;
#pragma omp atomic capture
    place = next++;
    y[place] = x[i];
  }
  omp_set_num_threads(threads);
  show();
}

static void independent(void) {
#pragma omp parallel for schedule(static, 64)
  for (int i = 0; i < N; i++)
    y[i] += x[i];
  show();
#pragma omp parallel for num_threads(1)
  for (int i = 0; i < N; i++)
    y[order[i]] += i;
  show();
#pragma omp parallel for
  for (int row = 0; row < N / ROW; row++)
#pragma omp simd
    for (int k = 0; k < ROW - 1; k++)
      y[row * ROW + k] = 3 * y[row * ROW + k + 1] + 1;
  show();
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i * 2654435761u >> 7, order[i] = i * 77 % N;
  inOrder();
  independent();
}
