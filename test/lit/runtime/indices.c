// Inspections and proofs fetch only the indices, and a kernel that can follow the
// host's pointers may need no inspection.
//
// RUN: clang -w %s -o %t.sequential && %t.sequential > %t.expected
// RUN: kfe-cc -O2 --offload-openmp %s -o %t
// RUN: %{shared} %t %{same}
// RUN: %{profile} 'loops[-1]["inspections"] == (0 if "pthread" in device else 1)'
// RUN: %{copy} %t %{same}
// RUN: %{profile} 'all(l["inspections"] <= 2 for l in loops)' \
// RUN:   'sum(f["bytes"] for f in fetches if "depend" in f["cause"]) <= 40000'

#include <stdio.h>
#include <stdlib.h>

enum { N = 10000 };

void steps(int n, int *outer, int *inner, float *from, float *to, int edge) {
  for (int step = 0; step < 6; step++) {
    // The guard reads results, and `inner` is read through another index.
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      int at = inner[outer[inner[i]]];
      if (to[i] < 1e6f)
        to[i] += from[at];
    }
    // Only a dry run shows these iterations to be independent.
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      from[i] = to[i] / 2;
      if (i == edge)
        from[edge] += step;
    }
    if (step == 3) {
#pragma omp parallel for
      for (int i = 0; i < n; i++)
        inner[i] = n - 1 - inner[i];
    }
  }
}

long total(int n, int **rows, const int *which) {
  long sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += rows[i % 2][which[i]];
  return sum;
}

int main(int argc, char **argv) {
  int *outer = malloc(N * sizeof(int)), *inner = malloc(N * sizeof(int));
  float *from = calloc(N, sizeof(float)), *to = calloc(N, sizeof(float));
  for (int i = 0; i < N; i++)
    outer[i] = i * 7 % N, inner[i] = i * 3 % N, from[i] = i % 16;
  steps(N * argc, outer, inner, from, to, 17);
  printf("%g %g %ld\n", from[17], to[N - 1],
         total(N, (int *[]){outer, inner}, inner));
}
