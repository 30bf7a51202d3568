#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 100, .Quick = 5});
  const int Pixels = 16 * N * (16 * N + 64);
  auto Left = B.array<unsigned char>("left", Role::Input, Pixels, 0, 255);
  auto Right = B.array<unsigned char>("right", Role::Input, Pixels, 0, 255);
  auto Least = B.array<int>("least", Role::Output, N * N);
  B.program<void(int, const unsigned char *, const unsigned char *, int *)>(
      "block_matching", [=](auto *Run) { Run(N, Left, Right, Least); });
}
