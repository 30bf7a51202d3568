#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 3000, .Quick = 301});
  auto Matrix = B.array<float>("matrix", Role::Input, N * N, -1, 1);
  auto X = B.array<float>("x", Role::Input, N, -1, 1);
  auto Y = B.array<float>("y", Role::Output, N);
  B.program<void(int, const float *, const float *, float *)>(
      "column_sums", [=](auto *Run) { Run(N, Matrix, X, Y); });
}
