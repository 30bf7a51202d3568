// A host run is right even where plain Clang and libomp are not, and keeps to
// what `teams` asks for.
//
// RUN: kfe-cc -O2 -w --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=off OMP_NUM_THREADS=4 %t | FileCheck %s
// RUN: env KFE_OFFLOAD=off OMP_NUM_THREADS=1 %t | FileCheck %s
// RUN: env KFE_OFFLOAD=prefer %t | FileCheck %s

#include <stdio.h>

enum { N = 1000 };
static int hits[N];

int main(void) {
  int lost = 0;
  for (int round = 0; round < 300; round++) {
    int last = -1;
#pragma omp parallel for collapse(2) schedule(dynamic) lastprivate(last)
    for (int i = 0; i < 40; i++)
      for (int k = 0; k < 7; k++)
        last = i * 7 + k;
    lost += last != 279;
  }
  printf("lost %d\n", lost);
  // CHECK: lost 0

#pragma omp parallel for simd schedule(simd : static, 5)
  for (int i = 0; i < N; i++)
    hits[i]++;
  int repeated = 0;
  for (int i = 0; i < N; i++)
    repeated += hits[i] != 1;
  printf("repeated %d\n", repeated);
  // CHECK: repeated 0

  int imported = 0, refused = 0;
#pragma omp teams distribute parallel for schedule(static, 1)                  \
    reduction(+ : imported) dist_schedule(static, 7)
  for (int i = 0; i < N; i++)
    imported += hits[i];
#pragma omp teams distribute parallel for schedule(static, 1)                  \
    reduction(+ : refused)
  for (long i = 0; i < N; i++)
    refused += hits[i] + fflush(stdout);
  printf("reached %d %d\n", imported, refused);
  // CHECK: reached 1000 1000

  int teams = 0;
#pragma omp teams num_teams(2) reduction(+ : teams)
  {
    teams++;
#pragma omp distribute parallel for
    for (int i = 0; i < N; i++)
      hits[i] = i;
  }
  printf("teams %d\n", teams);
  // CHECK: teams 2
}
