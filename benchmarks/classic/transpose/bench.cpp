#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({4096, 4001, 12'953, 203});
  auto In = B.array<float>("in", Role::Input, N * N, -1, 1);
  auto Out = B.array<float>("out", Role::Output, N * N);
  B.Tolerance = 0;
  B.Needs = {.BytesRead = 4.0 * N * N, .BytesWritten = 4.0 * N * N};

  B.program<void(int, const float *, float *)>(
      "transpose", [=](auto *Transpose) { Transpose(N, In, Out); });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    D.launch("transpose", {N, N}, {16, 16}, N, In, Out);
  });
  B.rival("tuned", [=](Device &D) {
    constexpr int Height = 128, Width = 128;
    D.launch("transpose", {tiles(N, Height), tiles(N, Width)}, {1, 1}, N,
             Height, Width, In, Out);
  });
}
