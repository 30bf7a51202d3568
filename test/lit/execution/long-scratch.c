// Scratch that outgrows its room sends the launch back to the host.

// RUN: clang -O2 %{expect}
// RUN: kfe-cc -O2 %{flags} %s -o %t
// RUN: env KFE_OFFLOAD=prefer KFE_PROFILE=%t.json %t | diff %t.expected -
// RUN: %{profile} '(loops[0]["device_runs"], loops[0]["host_runs"]) == (1, 1)'

#include "support.h"

enum { N = 64 };
unsigned lengths[N], y[N];

__attribute__((noinline)) void run(void) {
#pragma kfe parallel
  for (int i = 0; i < N; i++) {
    unsigned row[lengths[i]];
    for (unsigned k = 0; k < lengths[i]; k++)
      row[k] = k * i;
    y[i] += row[(y[i] + 5) % lengths[i]] + row[lengths[i] - 1];
  }
  PRINT_ARRAY(y);
}

int main(void) {
  for (int i = 0; i < N; i++)
    lengths[i] = 1 + i * 9;
  run();
  lengths[40] = 100000;
  run();
}
