#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({4096, 4001, 12'953, 203});
  auto A = B.array<float>("a", Role::Input, N * N, -1, 1);
  auto X = B.array<float>("x", Role::Input, N, -1, 1);
  auto Y = B.array<float>("y", Role::Output, N);
  B.Needs = {.Flops = 2.0 * N * N, .BytesRead = 4.0 * N * N};

  B.program<void(int, const float *, const float *, float *)>(
      "matrix_vector", [=](auto *Multiply) { Multiply(N, A, X, Y); });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    D.launch("matrix_vector", {N * 64}, {64}, N, A, X, Y);
  });
  B.rival("tuned", [=](Device &D) {
    constexpr int Band = 64;
    D.launch("matrix_vector", {tiles(N, Band)}, {1}, N, Band, A, X, Y);
  });
}
