// OpenMP programs of the kinds that have least to gain from a device. Runs the
// one that is named, for a second or two, and prints a checksum.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float *numbers(int count) {
  float *values = malloc(count * sizeof *values);
  for (int i = 0; i < count; i++)
    values[i] = (float)(i % 61) / 64;
  return values;
}

/// A permutation if `count` is a power of two.
static int *shuffled(int count) {
  int *order = malloc(count * sizeof *order);
  for (int i = 0; i < count; i++)
    order[i] = (int)((i * 40503U + 1) % count);
  return order;
}

static double relax(int n, int steps) {
  float *x = numbers(n), *y = numbers(n);
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      y[i] = (x[i - 1] + x[i + 1]) * 0.5F;
    float *old = x;
    x = y, y = old;
    x[0] = x[1];
  }
  return x[n / 2];
}

static double tiny_regions(void) { return relax(1 << 10, 1200000); }
static double small_regions(void) { return relax(1 << 15, 400000); }
static double middling_regions(void) { return relax(1 << 18, 70000); }

static double stream(void) {
  int n = 1 << 24;
  float *x = numbers(n), *y = numbers(n), *z = numbers(n);
  for (int step = 0; step < 120; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      z[i] = x[i] + (float)step * y[i];
  }
  return z[n / 2];
}

static double sparse(void) {
  int n = 1 << 18, *column = shuffled(8 * n), *start = shuffled(n + 1);
  float *value = numbers(8 * n), *x = numbers(8 * n), *y = numbers(n);
  for (int i = 0; i <= n; i++)
    start[i] = 8 * i - i % 3 * (i < n);
  for (int step = 0; step < 800; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      float sum = 0;
      for (int k = start[i]; k < start[i + 1]; k++)
        sum += value[k] * x[column[k]];
      y[i] = sum;
    }
    x[step] = y[step];
  }
  return y[n / 2];
}

static double changing_indices(void) {
  int n = 1 << 20, *from = shuffled(n), *next = shuffled(n);
  for (int step = 0; step < 4000; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      next[i] = from[from[i]] ^ 1;
    int *old = from;
    from = next, next = old;
  }
  return from[1];
}

static double row_pointers(void) {
  int n = 1 << 14, width = 32;
  float **rows = (float **)malloc(n * sizeof *rows);
  for (int i = 0; i < n; i++)
    rows[i] = numbers(width);
  for (int step = 0; step < 40000; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < width; j++)
        rows[i][j] = rows[i][j] * 0.5F + 1;
  }
  return rows[n / 2][1];
}

static double branchy(void) {
  long total = 0;
#pragma omp parallel for schedule(dynamic, 256) reduction(+ : total)
  for (long i = 1; i < 20000000; i++)
    for (long k = i; k != 1; total++)
      k = k % 2 ? 3 * k + 1 : k / 2;
  return (double)total;
}

static double sorting(void) {
  int n = 1 << 20;
  float *keys = numbers(n + 64), *medians = numbers(n);
  for (int step = 0; step < 24; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      float sorted[25];
      for (int k = 0; k < 25; k++) {
        float key = keys[i + k * 7 % 64];
        int at = k;
        for (; at > 0 && sorted[at - 1] > key; at--)
          sorted[at] = sorted[at - 1];
        sorted[at] = key;
      }
      medians[i] = sorted[12];
    }
  }
  return medians[n / 2];
}

static double scalar_math(void) {
  int n = 1 << 20;
  float *x = numbers(n);
  double total = 0;
  for (int step = 0; step < 120; step++) {
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++)
      total += i % 3 ? pow(x[i] + 1.0, step / 17.0) : atan2(x[i], cos(i));
  }
  return total;
}

static double rare_math(void) {
  int n = 1 << 22;
  float *x = numbers(n), *y = numbers(n);
  for (int step = 0; step < 600; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      y[i] = x[i] > 0.93F ? sinf(y[i]) : x[i];
  }
  return y[60];
}

static double table_lookups(void) {
  int n = 1 << 19, *key = shuffled(n);
  float *table = numbers(256), *y = numbers(n);
  for (int step = 0; step < 5000; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
      float v = table[key[i] & 255];
      y[i] = (((v * 0.1F + 0.2F) * v + 0.3F) * v + 0.4F) * v + y[i] * 0.5F;
    }
    table[step % 256] = y[step];
  }
  return y[n / 2];
}

static double atomics(void) {
  int n = 1 << 22, *key = shuffled(n),
      *counts = calloc(1 << 16, sizeof *counts);
  for (int step = 0; step < 60; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
#pragma omp atomic
      counts[key[i] & 0xffff]++;
    }
  }
  return counts[1];
}

/// The second loop stays with libomp, whose threads then spin.
static double alternating(void) {
  int n = 1 << 20, marked = 0;
  float *x = numbers(n), *y = numbers(n);
  for (int step = 0; step < 20000; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      y[i] = y[i] * 0.5F + x[i];
#pragma omp parallel for
    for (int i = 0; i < 1 << 14; i++)
      if (y[i] < 0) {
#pragma omp critical
        marked++;
      }
  }
  return y[n / 2] + (float)marked;
}

/// The same, but the second loop is only too small for the device.
static double large_and_small(void) {
  int n = 1 << 20;
  float *x = numbers(n), *y = numbers(n);
  for (int step = 0; step < 20000; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      y[i] = y[i] * 0.5F + x[i];
#pragma omp parallel for
    for (int i = 0; i < 1 << 10; i++)
      x[i] = y[n - 1 - i] * 0.25F;
    x[step % 8] = y[0] * 0.25F;
  }
  return y[n / 2];
}

static const struct {
  const char *name;
  double (*run)(void);
} Kinds[] = {{"tiny-regions", tiny_regions},
             {"small-regions", small_regions},
             {"middling-regions", middling_regions},
             {"stream", stream},
             {"sparse", sparse},
             {"changing-indices", changing_indices},
             {"row-pointers", row_pointers},
             {"branchy", branchy},
             {"sorting", sorting},
             {"scalar-math", scalar_math},
             {"rare-math", rare_math},
             {"table-lookups", table_lookups},
             {"atomics", atomics},
             {"alternating", alternating},
             {"large-and-small", large_and_small}};

int main(int argc, char **argv) {
  for (size_t k = 0; k < sizeof Kinds / sizeof *Kinds; k++)
    if (argc == 1)
      puts(Kinds[k].name);
    else if (strcmp(argv[1], Kinds[k].name) == 0)
      printf("%.4g\n", Kinds[k].run());
}
