#include "kfe/bench.h"

#include <cmath>

using namespace kfe::bench;

/// The density at particle \p I, from all pairs and with no grid.
static double directDensity(const Array<float> &At, size_t I) {
  double Sum = 0;
  for (size_t J = 0; J < At.size() / 3; ++J) {
    double Inside = 1;
    for (int Axis = 0; Axis < 3; ++Axis)
      Inside -= std::pow(At[3 * I + Axis] - At[3 * J + Axis], 2);
    Sum += Inside > 0 ? Inside * Inside * Inside : 0;
  }
  return 315 / (64 * M_PI) * Sum;
}

void describe(Benchmark &B) {
  // A lattice of eight particles per cell, shaken by up to 0.4 of a cell.
  int Side = B.size({.Usual = 24, .Quick = 5}), Row = 2 * Side;
  int N = Row * Row * Row, Capacity = 64;
  auto At = B.array<float>("at", Role::Input, 3 * N);
  for (int I = 0; I < N; ++I)
    for (int Axis = 0, Rest = I; Axis < 3; ++Axis, Rest /= Row) {
      double Centre = Rest % Row * 0.5 + 0.25;
      At[3 * I + Axis] = B.random(std::fmax(Centre - 0.4, 0),
                                  std::fmin(Centre + 0.4, Side - 0.001));
    }
  auto Density = B.array<float>("density", Role::Output, N);
  auto Force = B.array<float>("force", Role::Output, 3 * N);
  B.Tolerance = 1e-4;

  B.program<void(int, int, int, const void *, float *, void *)>(
      "sph", [=](auto *Step) { Step(N, Side, Capacity, At, Density, Force); });
  B.build("clauses", Compiler::KFE, {"-DCLAUSES"});
  for (int I = 0; I < N; I += N / 37)
    B.verify("densities are those of a sum over all pairs",
             [=, Want = directDensity(At, I)] {
               return std::abs(Density[I] / Want - 1) < 1e-4;
             });
  B.verify("the forces cancel", [=] {
    double Net[3] = {}, Gross = 0;
    for (int I = 0; I < 3 * N; ++I) {
      Net[I % 3] += Force[I];
      Gross += std::abs(Force[I]);
    }
    return std::hypot(Net[0], Net[1], Net[2]) < 1e-7 * Gross;
  });
}
