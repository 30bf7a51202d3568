// Run with: kfe-bench examples/own-benchmark

#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 1'000'000, .Quick = 1000});
  auto X = B.array<float>("x", Role::Input, N, -1, 1);
  auto Y = B.array<float>("y", Role::InOut, N, -1, 1);

  B.program<void(int, float, const float *, float *)>(
      "saxpy", [=](auto *Saxpy) { Saxpy(N, 3, X, Y); });
  B.rival("mine",
          [=](Device &D) { D.launch("saxpy", {N}, {256}, N, 3.0F, X, Y); });
}
