// Each offload construct reaches the device.
// RUN: kfe-cc -O2 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_PROFILE=%t.json %t | FileCheck %s
// RUN: %{profile} 'len(loops) == 8 and all(l["name"].startswith("main_") for l in loops)'
// RUN: kfe-cc -O2 -Rpass=kfe --offload-openmp -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NAMES --implicit-check-not="'value'"
// NAMES: 'x' is read
// RUN: env KFE_OFFLOAD=off %t | FileCheck %s
// RUN: kfe-cc -O0 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t | FileCheck %s

#include <omp.h>
#include <stdio.h>

enum { Teams = 12, Threads = 32, N = Teams * Threads };
int x[N], y[N], sums[Teams];

static void expect(const char *name, int factor, int offset) {
  int wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += y[i] != factor * i + offset;
  printf("%s: %d wrong\n", name, wrong);
}

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i;
#pragma omp target teams distribute map(to : x) map(from : y)
  for (int i = 0; i < N; i++)
    y[i] = 2 * x[i];
  expect("distribute", 2, 0); // CHECK: distribute: 0 wrong

#pragma omp target teams distribute
  for (int row = 0; row < Teams; row++) {
    int start = row * Threads;
#pragma omp parallel for
    for (int k = 0; k < Threads; k++)
      y[start + k] = 3 * x[start + k];
  }
  expect("rows", 3, 0); // CHECK: rows: 0 wrong

#pragma omp target teams distribute parallel for if (x[9] > 0) num_threads(3)
  for (int i = 0; i < N; i++)
    y[i] = 7 * x[i];
  expect("if", 7, 0); // CHECK: if: 0 wrong

#pragma omp target teams loop
  for (int i = 0; i < N; i++)
    y[i] = x[i] + 5;
  expect("loop", 1, 5); // CHECK: loop: 0 wrong

#pragma omp target simd
  for (int i = 0; i < N; i++)
    y[i] = 4 * x[i];
  expect("simd", 4, 0); // CHECK: simd: 0 wrong

#pragma omp parallel
#pragma omp single
#pragma omp taskloop
  for (int i = 0; i < N; i++)
    y[i] = 6 * x[i] + 1;
  expect("taskloop", 6, 1); // CHECK: taskloop: 0 wrong

  // Each task has the iterations that the clause gives it.
  int owner[12], split = 0;
#pragma omp parallel num_threads(5)
#pragma omp single
#pragma omp taskloop num_tasks(6)
  for (int i = 0; i < 12; i++)
    owner[i] = omp_get_thread_num();
  for (int i = 0; i < 12; i += 2)
    split += owner[i] != owner[i + 1];
  printf("%d tasks split\n", split); // CHECK: 0 tasks split

  // A tree of sums needs the sizes that it asks for.
#pragma omp target teams num_teams(Teams) thread_limit(Threads)
  {
    int tile[Threads];
#pragma omp parallel
    {
      int me = omp_get_thread_num(), team = omp_get_team_num();
      tile[me] = x[team * omp_get_num_threads() + me];
      for (int step = Threads / 2; step > 0; step /= 2) {
#pragma omp barrier
        if (me < step)
          tile[me] += tile[me + step];
      }
      if (me == 0)
        sums[team] = tile[0];
    }
  }
  printf("sums %d %d\n", sums[0], sums[Teams - 1]); // CHECK: sums 496 11760
}
