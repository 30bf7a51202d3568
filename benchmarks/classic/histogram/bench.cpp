#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1 << 25, 32'000'011, 10 << 25, 600'011});
  auto Data = B.array<unsigned char>("data", Role::Input, N, 0, 256);
  auto Bins = B.array<unsigned>("bins", Role::InOut, 256);
  B.Needs = {.BytesRead = 1.0 * N};

  B.program<void(int, const unsigned char *, unsigned *)>(
      "histogram", [=](auto *Count) { Count(N, Data, Bins); });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    // Sixteen words per work-item.
    D.launch("histogram", {tiles(N, 64)}, {256}, N, Data, Bins);
  });
  B.rival("tuned", [=](Device &D) {
    constexpr int Chunk = 1 << 19;
    D.launch("histogram", {tiles(N, Chunk)}, {1}, N, Chunk, Data, Bins);
  });
}
