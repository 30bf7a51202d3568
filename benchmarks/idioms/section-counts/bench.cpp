#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 4'000'000, .Quick = 1001});
  auto In = B.array<float>("in", Role::Input, N, 0, 1);
  auto Counts = B.array<int>("counts", Role::InOut, 64);
  B.program<void(int, const float *, int *)>(
      "section_counts", [=](auto *Run) { Run(N, In, Counts); });
}
