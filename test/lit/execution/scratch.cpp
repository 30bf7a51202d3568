// Memory that lives within one iteration may have a size that only a run knows.

// RUN: clang++ -O2 %{expect}
// RUN: kfe-c++ -O2 %{flags} %s -o %t && %{check}
// RUN: kfe-c++ -O0 %{flags} %s -o %t && %{check}

#include "support.h"
#include <algorithm>
#include <cstdlib>
#include <vector>

enum { N = 200 };
unsigned y[N];

static unsigned mix(unsigned *row, int width, int i) {
  for (int k = 0; k < width; k++)
    row[k] = i * 7 ^ k;
  return row[i % width] * 3 + row[(i * 5 + 1) % width];
}

__attribute__((noinline)) void run(int n, int width) {
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    auto *row = static_cast<unsigned *>(__builtin_alloca(4 * width));
    y[i] = mix(row, width, i);
  }
  printDigest("alloca", y, sizeof y);
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    auto *row = static_cast<unsigned *>(std::malloc(4 * width));
    y[i] += mix(row, width, i + 1);
    std::free(row);
  }
  printDigest("malloc", y, sizeof y);
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    std::vector<unsigned> row(width);
    y[i] += row[i % width];
    y[i] += std::max({mix(row.data(), width, i), y[i] / 2, 40u});
  }
  printDigest("vector", y, sizeof y);
#pragma kfe parallel
  for (int i = 0; i < n; i++) {
    unsigned few[] = {y[i] % 7, y[i] % 11, 5, y[i] % 13};
    std::sort(few, few + 4);
    y[i] = few[0] + 16 * few[1] + 256 * few[3];
  }
  printDigest("sort", y, sizeof y);
}

int main() { run(N, 3), run(N, 37); }
