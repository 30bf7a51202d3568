#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 2048, .Quick = 67}), Steps = 50;
  auto Grid = B.array<float>("grid", Role::InOut, N * N, 0, 1);
  auto Spare = B.array<float>("spare", Role::Scratch, N * N);
  B.Needs = {4.0 * N * N * Steps, 4.0 * N * N * Steps, 4.0 * N * N * Steps};

  B.program<void(int, int, float *)>(
      "jacobi", [=](auto *Relax) { Relax(N, Steps, Grid); });
  B.rival("portable", [=](Device &D) {
    for (int Step = 0; Step < Steps; Step += 2) {
      D.launch("relax", {N, N}, {64, 4}, N, Grid, Spare);
      D.launch("relax", {N, N}, {64, 4}, N, Spare, Grid);
    }
  });
}
