#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Quick = 100});
  auto Out = B.array<float>("out", Role::Output, N);
  B.program<void(int, float *)>("count", [=](auto *Count) { Count(N, Out); });
  B.verify("it starts at zero", [=] { return Out[0] == 0; });
  B.rival("off-by-one", [=](Device &) {
    for (int I = 0; I < N; ++I)
      Out[I] = I + (I == N - 1);
  });
  B.rival("idle", [=](Device &) { Out[0] = 0; });
  B.rival("late-start", [=](Device &) { Out[0] = 1; });
}
