// In the GPU shape, a team in CUDA's style is a work-group.
// RUN: kfe-cc -O2 -Werror -Rpass=kfe --offload-openmp %s -o %t 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE-COUNT-3: GPU shape: a work-group for each team
// RUN: env KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t | FileCheck %s
// RUN: env KFE_OFFLOAD=require KFE_SCHEDULE=cpu %t | FileCheck %s
// RUN: env KFE_OFFLOAD=off %t | FileCheck %s

#include <omp.h>
#include <stdio.h>

enum { Teams = 6, Most = 48, Large = 20000 };
int results[Teams];

static void print(const char *name) {
  printf("%s %d %d\n", name, results[0], results[Teams - 1]);
}

// The size is known only at the launch, and is no power of two.
__attribute__((noinline)) static void count(int threads) {
#pragma omp target teams num_teams(Teams) thread_limit(threads)
  {
    int total = 0;
#pragma omp parallel
    {
#pragma omp atomic
      total += omp_get_thread_num() + omp_get_team_num();
#pragma omp barrier
      if (omp_get_thread_num() == threads - 1)
        results[omp_get_team_num()] = total;
    }
  }
}

// The array does not fit in local memory.
static void shareMuch(void) {
#pragma omp target teams num_teams(Teams) thread_limit(Most)
  {
    int table[Large];
#pragma omp parallel
    {
      int me = omp_get_thread_num(), team = omp_get_team_num();
      for (int k = me; k < Large; k += Most)
        table[k] = k * (team + 1);
#pragma omp barrier
      if (me == 1)
        results[team] = table[Large - 1 - team] + table[2 * Most];
    }
  }
}

// Only the data tells that all threads leave the loop together.
static void leaveByData(void) {
#pragma omp target teams num_teams(Teams) thread_limit(Most)
  {
    int tile[Most];
#pragma omp parallel
    {
      int me = omp_get_thread_num(), team = omp_get_team_num(), rounds = 0;
      tile[me] = me;
      for (;; rounds++) {
#pragma omp barrier
        int next = tile[(me + 1) % Most];
        if ((next - 1 - me + Most) % Most > team)
          break;
#pragma omp barrier
        tile[me] = next;
      }
      if (me == 0)
        results[team] = 100 * rounds + tile[3];
    }
  }
}

int main(void) {
  count(Most - 3);
  print("count"); // CHECK: count 990 1215
  shareMuch();
  print("much"); // CHECK: much 20095 120540
  leaveByData();
  print("rounds"); // CHECK: rounds 104 609
}
