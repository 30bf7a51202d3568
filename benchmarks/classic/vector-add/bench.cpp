#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1 << 24, 16'000'057, 10 << 24, 70'001});
  auto X = B.array<float>("a", Role::Input, N, -1, 1);
  auto Y = B.array<float>("b", Role::Input, N, -1, 1);
  auto Sum = B.array<float>("c", Role::Output, N);
  B.Tolerance = 0;
  B.Needs = {.BytesRead = 8.0 * N, .BytesWritten = 4.0 * N};

  B.program<void(int, const float *, const float *, float *)>(
      "vector_add", [=](auto *Add) { Add(N, X, Y, Sum); });
  B.importOpenMP();
  B.rival("portable",
          [=](Device &D) { D.launch("vector_add", {N}, {256}, N, X, Y, Sum); });
  B.rival("tuned", [=](Device &D) {
    constexpr int Chunk = 1 << 16;
    D.launch("vector_add", {tiles(N, Chunk)}, {1}, N, Chunk, X, Y, Sum);
  });
}
