#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 160, .Quick = 19}), Steps = 10;
  auto Heat = B.array<double>("heat", Role::InOut, N * N * N, 0, 1);
  auto Spare = B.array<double>("spare", Role::Scratch, N * N * N);
  double Updates = 1.0 * N * N * N * Steps;
  B.Needs = {8 * Updates, 8 * Updates, 8 * Updates};
  B.Tolerance = 1e-12;
  B.program<void(int, int, double *, double *)>(
      "heat_3d", [=](auto *Advance) { Advance(N, Steps, Heat, Spare); });
}
