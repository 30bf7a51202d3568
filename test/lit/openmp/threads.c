// What depends on threads keeps its meaning, and an imported loop that runs on
// the host has its team.
// RUN: clang -c -DOPAQUE %s -o %t.o
// RUN: kfe-cc -O1 --offload-openmp %s %t.o -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: env OMP_NUM_THREADS=3 %t | FileCheck %s --check-prefix=OUT
// RUN: env OMP_NUM_THREADS=3 KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t 2> %t.err | FileCheck %s --check-prefix=OUT
// RUN: %{profile} 'sum(l["device_runs"] > 0 for l in loops) == 7'
// RUN: not env KFE_OFFLOAD=require %t 2>&1 | FileCheck %s --check-prefix=REQUIRE

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef OPAQUE
int team_size(void) { return omp_get_num_threads(); }
#else
int team_size(void);
enum { N = 30 };
static int out[N], own;
#pragma omp threadprivate(own)

int main(void) {
  int count = 0;
#pragma omp parallel for
  for (int i = 0; i < N; i++)
#pragma omp critical
    count++;
  printf("%d\n", count); // OUT: 30

#pragma omp parallel
  {
#pragma omp atomic
    count++;
#pragma omp for
    for (int i = 0; i < N; i++)
      out[i] = i;
  }
  printf("%d\n", count); // OUT-NEXT: 33

#pragma omp parallel reduction(+ : count)
  {
    count += 100;
#pragma omp for
    for (int i = 0; i < N; i++)
      count += i;
  }
  printf("%d\n", count); // OUT-NEXT: 768

#pragma omp parallel
  {
    int *buffer = malloc(count * sizeof *buffer);
#pragma omp for
    for (int i = 0; i < N; i++)
      buffer[0] = i, out[i] = buffer[out[i] & 0];
    free(buffer);
  }

  int seen[2] = {0};
  // REQUIRE: threads.c:[[@LINE+1]]{{.*}} 'seen'
#pragma omp parallel for firstprivate(seen) schedule(static)
  for (int i = 0; i < N; i++)
    out[i] = ++seen[i & 1];
  printf("%d\n", out[N - 1]); // OUT-NEXT: 5

#pragma omp parallel
  {
    int left[2];
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++)
      left[i & 1] = i;
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++)
      out[i] = left[i & 1];
  }
  printf("%d\n", out[1]); // OUT-NEXT: 9

#pragma omp parallel for schedule(static)
  for (int i = 0; i < N; i++)
    out[i] = ++own;
  printf("%d\n", out[N - 1]); // OUT-NEXT: 10

  // CHECK-DAG: threads.c:[[@LINE+1]]:{{.*}} warning: kfe: {{.*}} 'team_size'
#pragma omp parallel for num_threads(5) reduction(max : count)
  for (int i = 0; i < N; i++)
    count = 1000 + team_size();
  printf("%d\n", count); // OUT-NEXT: 1005

  // CHECK-DAG: threads.c:[[@LINE+2]]:{{.*}} warning: kfe: {{.*}} 'base' is carried
  int base;
#pragma omp parallel for private(base) schedule(static, 10)
  for (int i = 0; i < N; i++) {
    if (i % 10 == 0)
      base = out[i] + i;
    out[i] = base;
  }
  printf("%d\n", out[N - 1]); // OUT-NEXT: 21

#pragma omp parallel num_threads(4)
  {
#pragma omp single
    printf("%d\n", omp_get_num_threads()); // OUT-NEXT: 4
#pragma omp for
    for (int i = 0; i < N; i++)
      out[i] = i;
  }

  // The clauses above are used up.
#pragma omp parallel
#pragma omp single
  printf("%d\n", team_size()); // OUT-NEXT: 3
}
#endif
