#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 6000, .Quick = 101});
  auto In = B.array<unsigned char>("in", Role::Input, N * N, 0, 256);
  auto Out = B.array<unsigned char>("out", Role::InOut, N * N);
  B.Needs = {.BytesRead = 1.0 * N * N, .BytesWritten = 1.0 * N * N};
  B.program<void(int, const unsigned char *, unsigned char *)>(
      "sobel", [=](auto *Filter) { Filter(N, In, Out); });
}
