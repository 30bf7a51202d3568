// A program may use POSIX's names for its own things. A driver that compiles
// from a cold cache calls most of these, and must get libc's.

// RUN: clang %{expect}
// RUN: rm -rf %t.cache %t.json && kfe-cc -O2 %s -o %t
// RUN: %{cpu} KFE_CACHE_DIR=%t.cache POCL_CACHE_DIR=%t.cache \
// RUN:   KFE_PROFILE=%t.json %t %{same}
// RUN: grep '"device_runs": *1' %t.json

// A shared library keeps its names, and libkfe's report does not use them.
// RUN: kfe-cc -fPIC %s -o %t && llvm-nm -D %t | grep 'T write$'
// RUN: rm %t.json && env KFE_OFFLOAD=off KFE_PROFILE=%t.json %t %{same}
// RUN: grep '"host_runs": *1' %t.json

#include <stdio.h>

enum { N = 100 };
float open[N], close[N];

void read(int seed) {
  for (int i = 0; i < N; i++)
    open[i] = seed * i % 17;
}

int write(const float *prices) { return printf("%g\n", prices[N - 1]) < 0; }

int main(void) {
  read(5);
#pragma kfe parallel
  for (int i = 0; i < N; i++)
    close[i] = 2 * open[i] + 1;
  return write(close);
}
