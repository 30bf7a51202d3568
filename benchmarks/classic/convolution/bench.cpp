#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({2048, 2001, 6476, 101});
  auto Taps = B.array<float>("taps", Role::Input, 17, 0, 1);
  auto In = B.array<float>("in", Role::Input, N * N, -1, 1);
  auto Across = B.array<float>("across", Role::Scratch, N * N);
  auto Out = B.array<float>("out", Role::Output, N * N);
  B.Needs = {68.0 * N * N, 8.0 * N * N, 8.0 * N * N};

  B.program<void(int, const float *, const float *, float *, float *)>(
      "convolution", [=](auto *Filter) { Filter(N, Taps, In, Across, Out); });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    D.launch("rows", {N, N}, {128, 1}, N, Taps, In, Across);
    D.launch("columns", {N, N}, {16, 16}, N, Taps, Across, Out);
  });
  B.rival("tuned", [=](Device &D) {
    constexpr int Band = 64;
    D.launch("rows", {tiles(N, Band)}, {1}, N, Band, Taps, In, Across);
    D.launch("columns", {tiles(N, Band)}, {1}, N, Band, Taps, Across, Out);
  });
}
