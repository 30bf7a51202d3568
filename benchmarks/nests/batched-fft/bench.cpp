#include "kfe/bench.h"
#include <cmath>
#include <numbers>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Count = B.size({.Usual = 10'000, .Quick = 45}), N = 256;
  auto Real = B.array<float>("re", Role::InOut, Count * N, -1, 1);
  auto Imaginary = B.array<float>("im", Role::InOut, Count * N, -1, 1);
  auto Cosines = B.array<float>("cosines", Role::Input, N / 2);
  auto Sines = B.array<float>("sines", Role::Input, N / 2);
  for (int K = 0; K < N / 2; ++K) {
    Cosines[K] = std::cos(2 * std::numbers::pi * K / N);
    Sines[K] = std::sin(2 * std::numbers::pi * K / N);
  }
  B.relaxOpenMP();
  B.program<void(int, int, float *, float *, const float *, const float *)>(
      "batched_fft",
      [=](auto *Run) { Run(Count, N, Real, Imaginary, Cosines, Sines); });
}
