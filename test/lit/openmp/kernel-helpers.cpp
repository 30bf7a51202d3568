// In C++ a kernel's calls are invokes. Its helpers may still ask for the thread.
// RUN: kfe-c++ -O2 -Werror --offload-openmp %s -o %t
// RUN: env KFE_OFFLOAD=require %t | FileCheck %s
// CHECK: 7 0 15 8

#include <cstdio>
#include <omp.h>

int mirrored() { return omp_get_num_threads() - 1 - omp_get_thread_num(); }

void fill(int *tile) {
  tile[mirrored()] = omp_get_team_num() * 8 + omp_get_thread_num();
#pragma omp barrier
}

int main() {
  int y[16];
#pragma omp target teams num_teams(2) thread_limit(8) map(from : y)
  {
    int tile[8];
#pragma omp parallel
    {
      fill(tile);
      y[omp_get_team_num() * 8 + omp_get_thread_num()] = tile[7 - mirrored()];
    }
  }
  std::printf("%d %d %d %d\n", y[0], y[7], y[8], y[15]);
}
