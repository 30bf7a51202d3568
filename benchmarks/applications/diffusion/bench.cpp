#include "kfe/bench.h"

#include <cmath>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 1'000'000, .Quick = 5003}), Side = 24, Steps = 10;
  float Stride = 0.25F; // A power of two, so that contraction changes nothing.
  auto Position = B.array<float>("particles", Role::InOut, 3 * N, 0, Side);
  auto Start = B.array<float>("start", Role::Scratch, 3 * N);
  for (int I = 0; I < 3 * N; ++I)
    Start[I] = Position[I];
  auto Visits = B.array<int>("visits", Role::InOut, Side * Side * Side);
  B.Tolerance = 0;

  B.program<void(int, int, int, float, void *, int *)>(
      "diffusion",
      [=](auto *Walk) { Walk(N, Side, Steps, Stride, Position, Visits); });
  B.verify("the mean squared displacement follows Einstein's law", [=] {
    double Squares = 0;
    for (int I = 0; I < 3 * N; ++I)
      Squares += (Position[I] - Start[I]) * (Position[I] - Start[I]);
    return std::abs(Squares / N / (Steps * Stride * Stride) - 1) <
           4 / std::sqrt(N);
  });
  B.verify("each particle is counted once per step", [=] {
    long Count = 0;
    for (size_t Cell = 0; Cell < Visits.size(); ++Cell)
      Count += Visits[Cell];
    return Count == 1L * N * Steps;
  });
}
