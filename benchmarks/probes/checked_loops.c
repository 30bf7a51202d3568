// Loops of several kinds that KFE_CHECK cannot settle from their formulas.
// Runs the one that is named, and prints the least time that a launch took and
// the process's peak memory in MB.

#include "clock.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/// Reads `in` and writes `out`, with the help of the permutation `to`.
typedef void Loop(int n, const int *to, const void *in, void *out);

static void byte_rows(int n, const int *restrict to, const void *restrict in,
                      void *restrict out) {
  const char *x = in;
  char *y = out;
#pragma kfe parallel
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[(long)to[i] * n + j] += x[i * n + j];
}

static void byte_scatter(int n, const int *restrict to, const void *restrict in,
                         void *restrict out) {
  const char *x = in;
  char *y = out;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    y[to[i]] += x[i];
}

static void product(int n, const int *restrict to, const void *restrict in,
                    void *restrict out) {
  const float *x = in;
  float *y = out;
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        y[to[i] * n + j] += x[i * n + k] * x[k * n + j];
}

static void stencil(int n, const int *restrict to, const void *restrict in,
                    void *restrict out) {
  const float *x = in;
  float *y = out;
#pragma kfe parallel collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      y[to[i] * n + j] = x[(i - 1) * n + j] + x[i * n + j - 1] +
                         x[i * n + j + 1] + x[(i + 1) * n + j];
}

static void sparse(int n, const int *restrict to, const void *restrict in,
                   void *restrict out) {
  const float *x = in;
  float *y = out;
#pragma kfe parallel in(x[0 : n])
  for (int i = 0; i < n / 8; i++) {
    float sum = 0;
    for (int k = 8 * i; k < 8 * i + 8; k++)
      sum += x[k] * x[to[k]];
    y[i] = sum;
  }
}

static void histogram(int n, const int *restrict to, const void *restrict in,
                      void *restrict out) {
  const int *x = in;
  int *y = out;
#pragma kfe parallel reduction(+ : y[0 : 256])
  for (int i = 0; i < n; i++)
    y[(to[i] + x[i]) & 255]++;
}

static const struct {
  const char *name;
  Loop *run;
  long n, bytes;
} Kinds[] = {{"byte-rows", byte_rows, 1 << 13, 1 << 26},
             {"byte-scatter", byte_scatter, 1 << 24, 1 << 24},
             {"product", product, 1 << 9, 1 << 20},
             {"stencil", stencil, 1 << 12, 1 << 26},
             {"sparse", sparse, 1 << 24, 1 << 26},
             {"histogram", histogram, 1 << 24, 1 << 26}};

static void measure(Loop *run, int n, long bytes) {
  int *to = malloc(n * sizeof *to);
  // A permutation that stays near its place, which suits the sequential loop.
  for (int i = 0; i < n; i++)
    to[i] = i ^ 5;
  void *x = memset(malloc(bytes), 0x30, bytes);
  void *y = memset(malloc(bytes), 0x30, bytes);
  double least = 1e9;
  for (int round = 0; round < 3; round++) {
    double began = milliseconds();
    run(n, to, x, y);
    double taken = milliseconds() - began;
    least = taken < least ? taken : least;
  }
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  printf("%f %f\n", least, (double)usage.ru_maxrss / 1024);
  free(to);
  free(x);
  free(y);
}

int main(int argc, char **argv) {
  for (size_t k = 0; k < sizeof Kinds / sizeof *Kinds; k++)
    if (argc == 1)
      puts(Kinds[k].name);
    else if (strcmp(argv[1], Kinds[k].name) == 0)
      measure(Kinds[k].run, (int)Kinds[k].n, Kinds[k].bytes);
}
