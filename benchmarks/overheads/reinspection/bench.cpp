#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 250'000, .Quick = 3001}), Row = 16, Calls = 20;
  auto Start = B.array<int>("start", Role::Input, N + 1);
  for (int I = 0; I <= N; ++I)
    Start[I] = I * Row;
  auto Column = B.array<int>("column", Role::Input, N * Row, 0, N);
  auto Value = B.array<float>("value", Role::Input, N * Row, 0, 1);
  auto X = B.array<float>("x", Role::Input, N, 0, 1);
  auto Y = B.array<float>("y", Role::Output, N);
  B.program<void(int, const int *, const int *, const float *, const float *,
                 float *)>("multiply", [=](auto *Multiply) {
    for (int Call = 0; Call < Calls; ++Call)
      Multiply(N, Start, Column, Value, X, Y);
  });
  B.build("clauses", Compiler::KFE, {"-DCLAUSES"});
}
