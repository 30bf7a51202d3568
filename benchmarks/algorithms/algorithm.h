// Each of these benchmarks takes random integers to another array.

#pragma once

#include "kfe/bench.h"

inline void describeAlgorithm(kfe::bench::Benchmark &B, const char *Entry,
                              int Count) {
  using namespace kfe::bench;
  int N = B.size({.Usual = Count, .Odd = Count - 12345, .Quick = 3001});
  auto In = B.array<unsigned>("in", Role::Input, N, 0, 1 << 24);
  auto Out = B.array<unsigned>("out", Role::Output, N);
  B.program<void(int, const unsigned *, unsigned *)>(
      Entry, [=](auto *Run) { Run(N, In, Out); });
  // Installing TBB makes every user of <execution> link it, so it is optional.
#if __has_include(<tbb/tbb.h>)
  B.build("tbb", Compiler::Clang, {"-ltbb"});
#endif
}
