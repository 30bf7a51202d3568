#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 4'000'000, .Quick = 1001});
  auto In = B.array<float>("in", Role::Input, N, 0, 1);
  auto Out = B.array<float>("out", Role::Output, N);
  B.program<void(int, const float *, float *)>(
      "rare_math", [=](auto *Run) { Run(N, In, Out); });
}
