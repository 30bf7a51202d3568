#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Rows = B.size({.Usual = 8192, .Quick = 37}), Width = 1000;
  auto In = B.array<float>("in", Role::Input, Rows * Width, -4, 4);
  auto Out = B.array<float>("out", Role::Output, Rows * Width);
  B.Needs = {.BytesRead = 1.0 * In.Bytes, .BytesWritten = 1.0 * Out.Bytes};
  B.relaxOpenMP();
  B.program<void(int, int, const float *, float *)>(
      "softmax", [=](auto *Normalise) { Normalise(Rows, Width, In, Out); });
}
