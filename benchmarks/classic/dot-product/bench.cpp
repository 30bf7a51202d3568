#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1 << 24, 16'000'057, 10 << 24, 70'001});
  auto X = B.array<float>("a", Role::Input, N);
  auto Y = B.array<float>("b", Role::Input, N);
  auto Dot = B.array<float>("sum", Role::Output, 1);
  // Small integers add up exactly in any order, so no term can go missing.
  for (int I = 0; I < N; ++I) {
    X[I] = static_cast<int>(B.random(1, 5));
    Y[I] = B.random(0, 1) < 0.5 ? -2 : 2;
  }
  B.Tolerance = 0;
  B.Needs = {.Flops = 2.0 * N, .BytesRead = 8.0 * N};

  B.program<float(int, const float *, const float *)>(
      "dot_product", [=](auto *Product) { Dot[0] = Product(N, X, Y); });
  B.importOpenMP();

  // Sixteen elements per work-item.
  long Groups = tiles(N, 16 * 256);
  auto GroupSums = B.array<float>("partial", Role::Scratch, Groups);
  B.rival("portable", [=](Device &D) {
    D.launch("dot_product", {Groups * 256}, {256}, N, X, Y, GroupSums);
    Dot[0] = total(D, GroupSums);
  });

  int Chunk = 1 << 16;
  auto ChunkSums = B.array<float>("partial", Role::Scratch, tiles(N, Chunk));
  B.rival("tuned", [=](Device &D) {
    D.launch("dot_product", {tiles(N, Chunk)}, {1}, N, Chunk, X, Y, ChunkSums);
    Dot[0] = total(D, ChunkSums);
  });
}
