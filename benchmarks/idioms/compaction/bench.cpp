#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({.Usual = 4'000'000, .Quick = 1001});
  auto In = B.array<int>("in", Role::Input, N, -1000, 1000);
  auto List = B.array<int>("list", Role::Scratch, N);
  auto Length = B.array<int>("length", Role::Output, 1);
  B.program<void(int, const int *, int *, int *)>(
      "compaction", [=](auto *Run) { Run(N, In, List, Length); });
  B.verify("the list has the sum of the positive elements", [=] {
    long Missing = 0;
    for (int I = 0; I < N; ++I)
      Missing += (In[I] > 0 ? In[I] : 0) - (I < Length[0] ? List[I] : 0);
    return Missing == 0;
  });
}
