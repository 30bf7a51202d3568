#include "kfe/bench.h"

#include <cblas.h>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1024, 1000, 2206, 75});
  auto X = B.array<REAL>("a", Role::Input, N * N, -1, 1);
  auto Y = B.array<REAL>("b", Role::Input, N * N, -1, 1);
  auto Product = B.array<REAL>("c", Role::InOut, N * N, -1, 1);
  const REAL Alpha = SCALED ? 1.5 : 1, Beta = SCALED ? 0.5 : 0;
  // The limit is for `float`.
  B.Needs = {.Flops = 2.0 * N * N * N * sizeof(REAL) / sizeof(float)};

  B.program<void(int, REAL, REAL, const REAL *, const REAL *, REAL *)>(
      "product",
      [=](auto *Multiply) { Multiply(N, Alpha, Beta, X, Y, Product); });
  B.rival("openblas", [=](Device &) {
    GEMM(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, Alpha, X, N, Y, N,
         Beta, Product, N);
  });
}
