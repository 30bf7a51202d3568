#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 400'000, .Quick = 1001}), Bins = 32 * N;
  auto Keys = B.array<int>("keys", Role::Input, N, 0, Bins);
  auto Counts = B.array<int>("counts", Role::InOut, Bins);
  B.program<void(int, const int *, int, int *)>(
      "sparse_counts", [=](auto *Run) { Run(N, Keys, Bins, Counts); });
}
