#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 768, .Quick = 67});
  auto Left = B.array<float>("left", Role::Input, N * N, -1, 1);
  auto Right = B.array<float>("right", Role::Input, N * N, -1, 1);
  auto Out = B.array<float>("out", Role::Output, N * N);
  B.program<void(int, const float *, const float *, float *)>(
      "row_updates", [=](auto *Run) { Run(N, Left, Right, Out); });
}
