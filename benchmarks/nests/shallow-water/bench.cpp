#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 500, .Quick = 29});
  auto Cells = B.array<double>("q", Role::InOut, N * N * 5, 1, 2);
  auto Change = B.array<double>("change", Role::Scratch, N * N * 5);
  B.Tolerance = 1e-12;
  B.relaxOpenMP();
  B.program<void(int, double *, double *)>(
      "shallow_water", [=](auto *Run) { Run(N, Cells, Change); });
}
