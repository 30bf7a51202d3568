#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({8192, 8009, 25'905, 301});
  float Softening = 0.01F;
  auto Bodies = B.array<float>("bodies", Role::Input, 4 * N, 0, 1);
  auto Acceleration = B.array<float>("acceleration", Role::Output, 3 * N);
  // The square root and the division count as one operation each.
  B.Needs = {.Flops = 20.0 * N * N};

  B.relaxOpenMP();
  B.program<void(int, float, const void *, void *)>(
      "n_body", [=](auto *Pull) { Pull(N, Softening, Bodies, Acceleration); });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    D.launch("n_body", {N}, {256}, N, Softening, Bodies, Acceleration);
  });
  B.rival("tuned", [=](Device &D) {
    D.launch("n_body", {tiles(N, 16)}, {1}, N, Softening, Bodies, Acceleration);
  });
}
