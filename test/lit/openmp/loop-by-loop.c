// A loop is offloaded whatever else its region does.
// RUN: clang -fopenmp %s -o %t.plain && env OMP_NUM_THREADS=3 %t.plain > %t.want
// RUN: kfe-cc -O2 -Werror --offload-openmp %s -o %t
// RUN: env OMP_NUM_THREADS=3 KFE_OFFLOAD=require %t | diff %t.want -
// RUN: env OMP_NUM_THREADS=3 KFE_OFFLOAD=off %t | diff %t.want -
// RUN: kfe-cc -O0 -Werror --offload-openmp %s -o %t
// RUN: env OMP_NUM_THREADS=3 KFE_OFFLOAD=require KFE_MEMORY=copy KFE_SCHEDULE=gpu %t | diff %t.want -

#include <omp.h>
#include <stdio.h>

enum { N = 1000, Bins = 8, Width = 5 };
unsigned x[N], y[N], owner[N], partial[3], bins[Bins], scratch[3][Width];
unsigned char bytes[Bins];
int seed;
#pragma omp threadprivate(seed)

static void show(const char *name, const unsigned *values, int n) {
  unsigned digest = 0;
  for (int i = 0; i < n; i++)
    digest = digest * 31 + values[i];
  printf("%s %u\n", name, digest);
}

void orphan(void) {
#pragma omp for
  for (int i = 0; i < N; i++)
    y[i] = x[i] * 7 + 1;
}
void (*volatile indirect)(void) = orphan;

int main(void) {
  for (int i = 0; i < N; i++)
    x[i] = i * 2654435761u >> 20;
  int last = -1;
#pragma omp parallel
  {
    int me = omp_get_thread_num();
    unsigned mine = 0, tally[Bins] = {0};
    seed = 100 * me;
    indirect();
    // A static schedule says which thread has each iteration.
#pragma omp for schedule(static)
    for (int i = 0; i < N; i++) {
      owner[i] = me + seed;
      mine += y[i];
    }
    partial[me] = mine;
#pragma omp for schedule(dynamic, 7) nowait
    for (int i = 0; i < N; i++)
      tally[x[i] % Bins]++;
#pragma omp critical
    for (int b = 0; b < Bins; b++)
      bins[b] += tally[b];
#pragma omp barrier
#pragma omp for lastprivate(conditional : last)
    for (int i = 0; i < N; i++)
      if (x[i] % 97 == 3)
        last = i;
  }
  show("owner", owner, N), show("partial", partial, 3);
  show("bins", bins, Bins);
  printf("last %d\n", last);

  unsigned total = 0;
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    unsigned *row = scratch[omp_get_thread_num()];
    for (int k = 0; k < Width; k++)
      row[k] = x[i] + k;
    y[i] = row[1] * row[Width - 1];
  }
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
#pragma omp critical
    total += y[i];
#pragma omp atomic
    bytes[x[i] % Bins] += 3;
  }
  printf("total %u, bytes %d %d\n", total, bytes[0], bytes[Bins - 1]);
}
