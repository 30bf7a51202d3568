#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 250'000, .Quick = 3001}), Steps = 20;
  auto Start = B.array<int>("start", Role::Input, N + 1);
  for (int I = 0; I < N; ++I)
    Start[I + 1] = Start[I] + static_cast<int>(B.random(8, 25));
  int Entries = Start[N];
  auto Column = B.array<int>("column", Role::Input, Entries, 0, N);
  auto Value = B.array<float>("value", Role::Input, Entries, -0.43, 0.43);
  auto X = B.array<float>("x", Role::InOut, N, -1, 1);
  auto Y = B.array<float>("y", Role::Scratch, N);
  B.Needs = {2.0 * Entries * Steps, 8.0 * (Entries + N) * Steps};

  B.program<void(int, int, const int *, const int *, const float *, float *)>(
      "spmv", [=](auto *Apply) { Apply(N, Steps, Start, Column, Value, X); });
  B.build("clauses", Compiler::KFE, {"-DCLAUSES"});
  B.rival("portable", [=](Device &D) {
    for (int Step = 0; Step < Steps; Step += 2) {
      D.launch("multiply", {N}, {128}, N, Start, Column, Value, X, Y);
      D.launch("multiply", {N}, {128}, N, Start, Column, Value, Y, X);
    }
  });
}
