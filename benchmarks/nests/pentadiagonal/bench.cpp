#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 122, .Quick = 21});
  auto Field = B.array<double>("u", Role::InOut, N * N * N, -1, 1);
  auto Weight = B.array<double>("weight", Role::Input, N * N * N, 1, 2);
  B.Tolerance = 1e-10;
  B.relaxOpenMP();
  B.program<void(int, double *, const double *)>(
      "pentadiagonal", [=](auto *Run) { Run(N, Field, Weight); });
}
