#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Times = B.size({.Usual = 2'000'000, .Quick = 1000}), Threads = 1;
  auto Checksums = B.array<long>("checksums", Role::Output, Threads);
  B.Offload = "auto";
  B.program<void(int, int, long *)>(
      "allocate", [=](auto *Churn) { Churn(Times, Threads, Checksums); });
}
