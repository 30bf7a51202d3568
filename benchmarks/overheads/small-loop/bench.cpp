#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Times = B.size({.Usual = 1'000'000, .Quick = 10}), N = 100;
  auto X = B.array<float>("x", Role::Input, N, -1, 1);
  auto Y = B.array<float>("y", Role::InOut, N, -1, 1);
  B.Offload = "auto";
  B.program<void(int, int, const float *, float *)>(
      "small_loop", [=](auto *Repeat) { Repeat(Times, N, X, Y); });
}
