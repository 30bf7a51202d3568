#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 1'000'000, .Quick = 1001});
  auto Gain = B.array<float>("gain", Role::Input, 3, 1, 2);
  auto In = B.array<float>("in", Role::Input, 3 * N, 0, 1);
  auto Out = B.array<float>("out", Role::Output, 3 * N);
  B.program<void(int, const float *, const float *, float *)>(
      "pixel_channels", [=](auto *Run) { Run(N, Gain, In, Out); });
}
