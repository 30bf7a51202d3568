#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 2000, .Quick = 53}), Features = 72;
  auto In = B.array<float>("in", Role::Input, N * Features, 0, 1);
  auto Out = B.array<float>("out", Role::Output, N * Features);
  B.relaxOpenMP();
  B.program<void(int, int, const float *, float *)>(
      "kernel_smoothing", [=](auto *Run) { Run(N, Features, In, Out); });
}
