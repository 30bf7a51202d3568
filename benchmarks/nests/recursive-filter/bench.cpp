#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 450, .Quick = 37}), Frames = 16;
  auto Video = B.array<float>("video", Role::InOut, Frames * N * N, 0, 1);
  B.relaxOpenMP();
  B.program<void(int, int, float *)>("recursive_filter",
                                     [=](auto *Run) { Run(Frames, N, Video); });
}
