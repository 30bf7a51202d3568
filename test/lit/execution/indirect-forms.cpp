// Bodies that must be rewritten before their parallelism shows.

// RUN: clang++ %{expect}
// RUN: kfe-c++ -O2 %{flags} %s -o %t && %{cpu} %t %{same}
// RUN: kfe-c++ -O0 %{flags} %s -o %t && %{gpu} %t %{same}

#include "support.h"
#include <cmath>
#include <vector>

enum { N = 301, Taps = 6 };

static void searches(const std::vector<int> &keys, const float *matrix,
                     int width, int column) {
  int highest = 0, lastLowest = 7, pivot = column;
  const int *odd = &keys[1];
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    if (keys[i] > keys[highest])
      highest = i;
    lastLowest = keys[lastLowest] >= keys[i] ? i : lastLowest;
    if (keys[i] % 2 && keys[i] < *odd)
      odd = &keys[i];
  }
#pragma kfe parallel
  for (int row = column + 1; row < N / width; row++)
    if (std::fabs(matrix[row * width + column]) >
        std::fabs(matrix[pivot * width + column]))
      pivot = row;
  PRINT(highest), PRINT(lastLowest), PRINT(odd - &keys[0]), PRINT(pivot);
}

// The ends are elements like any other, though their addresses are fixed.
NOINLINE static void ends(int n, int *a, const int *keys) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    if (i == 0)
      a[i] = a[i] % 7 * keys[1];
    else if (i == n - 1)
      a[n - 1] = a[n - 1] / 2 + 1;
    else
      a[i] -= keys[i - 1];
  }
}

// A row is many iterations, so here the first element is a sum.
NOINLINE static void firstRow(int n, int *a) {
#pragma kfe parallel collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      if (i == 0)
        a[0] += j;
      a[1 + i * n + j] += j;
    }
}

// A bit-field's neighbours seem to come from the iteration before.
struct __attribute__((packed)) Packed {
  int low : 21;
  char middle;
  long high : 41;
};

static Packed mixed(Packed p) {
  p.high ^= p.middle * p.high;
  return p;
}

NOINLINE static void bitFields(int n, int *a) {
#pragma kfe parallel
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n % 5; k++) {
      Packed p;
      p.low = a[i], p.middle = k + 1, p.high = i;
      p = mixed(p);
      a[i] = p.low + p.high * p.middle;
    }
}

typedef float Four __attribute__((vector_size(16)));

static void vectorSum(const float *x) {
  Four sum = {1, 2, 3, 4};
#pragma kfe parallel
  for (int i = 0; i < N - 1; i++)
    sum += Four{x[i], x[i + 1], 1, x[i] * x[i]};
  printf("%g %g %g %g\n", sum[0], sum[1], sum[2], sum[3]);
}

static int twice(int x) { return 2 * x; }
static int square(int x) { return x * x; }
static int negate(int x) { return -x; }
static int (*steps[])(int) = {twice, square, negate};

NOINLINE static void calls(const int *keys, int *out, bool squares) {
  int (*first)(int) = squares ? square : twice;
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    out[i] = steps[keys[i] % 3]((i % 2 ? twice : negate)(first(keys[i])));
}

// The private arrays lie before, between and beside shared members.
struct Filter {
  int window[Taps];
  int weights[Taps] = {3, 1, 4, 1, 5, 9};
  int products[Taps];
  int used = 5;
  int out[N] = {};

  NOINLINE void apply(const int *keys) {
#pragma kfe parallel private(window, products)
    for (int i = 0; i < N - Taps; i++) {
      for (int k = 0; k < Taps; k++)
        window[k] = keys[i + k];
      for (int k = 0; k < used; k++)
        products[k] = window[Taps - 1 - k] * weights[k];
      out[i] = products[keys[i] % used] + products[0] + window[2];
    }
  }
};

static struct {
  int scratch[Taps], bias;
} global = {{}, 11};

static void globalMember(const int *keys, int *out) {
#pragma kfe parallel private(global.scratch)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < Taps; k++)
      global.scratch[k] = keys[i] * k;
    out[i] += global.scratch[i % Taps] + global.bias;
  }
}

int main() {
  std::vector<int> keys(N);
  float values[N];
  int out[N];
  for (int i = 0; i < N; i++) {
    keys[i] = randomBelow(40);
    values[i] = keys[i] - 25;
  }
  searches(keys, values, 7, 2);
  vectorSum(values);
  calls(keys.data(), out, true);
  PRINT_ARRAY(out);
  calls(keys.data(), out, false);
  ends(N, out, keys.data());
  firstRow(17, out);
  bitFields(N - 3, out);
  globalMember(keys.data(), out);
  PRINT_ARRAY(out);
  Filter filter;
  filter.apply(keys.data());
  PRINT_ARRAY(filter.out);
}
