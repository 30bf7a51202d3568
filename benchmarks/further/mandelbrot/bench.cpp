#include "kfe/bench.h"

using namespace kfe::bench;

// The flags turn contraction off, because it changes escape counts.
void describe(Benchmark &B) {
  int N = B.size({.Usual = 1024, .Quick = 67});
  auto Escape = B.array<int>("escape", Role::Output, N * N);
  B.program<void(int, int, int *)>("mandelbrot",
                                   [=](auto *Draw) { Draw(N, 256, Escape); });
}
