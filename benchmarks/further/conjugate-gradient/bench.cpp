#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  // The five-point Laplacian of a square grid.
  int Side = B.size({.Usual = 700, .Quick = 37}), N = Side * Side, Steps = 30;
  int Entries = 5 * N - 4 * Side;
  auto Start = B.array<int>("start", Role::Input, N + 1);
  auto Column = B.array<int>("column", Role::Input, Entries);
  auto Value = B.array<double>("value", Role::Input, Entries);
  for (int I = 0, Next = 0; I < N; ++I) {
    for (int J : {I - Side, I - 1, I, I + 1, I + Side})
      if (J >= 0 && J < N && (J / Side == I / Side || J % Side == I % Side)) {
        Column[Next] = J;
        Value[Next++] = J == I ? 4 : -1;
      }
    Start[I + 1] = Next;
  }
  auto Right = B.array<double>("b", Role::Input, N, -1, 1);
  auto X = B.array<double>("x", Role::Output, N);
  B.Tolerance = 1e-9;

  B.program<void(int, int, const int *, const int *, const double *,
                 const double *, double *)>(
      "conjugate_gradient",
      [=](auto *Solve) { Solve(N, Steps, Start, Column, Value, Right, X); });

  auto R = B.array<double>("r", Role::Scratch, N);
  auto P = B.array<double>("p", Role::Scratch, N);
  auto Q = B.array<double>("q", Role::Scratch, N);
  long Groups = tiles(N, 4 * 256);
  auto Partial = B.array<double>("partial", Role::Scratch, Groups);
  B.rival("portable", [=](Device &D) {
    auto Sum = [&](const char *Kernel, const auto &...Arguments) {
      D.launch(Kernel, {Groups * 256}, {256}, N, Arguments..., Partial);
      return total(D, Partial);
    };
    double Rho = Sum("begin", Right, X, R, P);
    for (int Step = 0; Step < Steps; ++Step) {
      double Alpha = Rho / Sum("multiply", Start, Column, Value, P, Q);
      double Previous = Rho;
      Rho = Sum("advance", Alpha, P, Q, X, R);
      D.launch("turn", {N}, {256}, N, Rho / Previous, R, P);
    }
  });
}
