#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 500'000, .Quick = 1001});
  auto Coefficients = B.array<float>("coefficients", Role::Input, 201, -1, 1);
  auto X = B.array<float>("x", Role::Input, N, -1, 1);
  auto Y = B.array<float>("y", Role::Output, N);
  B.program<void(int, int, const float *, const float *, float *)>(
      "polynomial", [=](auto *Run) { Run(N, 200, Coefficients, X, Y); });
}
