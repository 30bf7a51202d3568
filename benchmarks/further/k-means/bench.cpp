#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 500'000, .Quick = 3001}), K = 32, Features = 8;
  auto Points = B.array<float>("points", Role::Input, N * Features);
  auto Centres = B.array<float>("centres", Role::Input, K * Features);
  // Whole coordinates make distances exact, so rounding cannot break a tie.
  for (const Array<float> &Values : {Points, Centres})
    for (size_t I = 0; I < Values.size(); ++I)
      Values[I] = static_cast<int>(B.random(0, 1000));
  auto Label = B.array<int>("label", Role::Output, N);
  auto Members = B.array<int>("members", Role::InOut, K);
  B.Needs = {3.0 * N * K * Features, 4.0 * N * Features, 4.0 * N};

  B.program<void(int, int, const float *, const float *, int *, int *)>(
      "k_means",
      [=](auto *Assign) { Assign(N, K, Points, Centres, Label, Members); });
}
