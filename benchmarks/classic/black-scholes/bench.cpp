#include "kfe/bench.h"

using namespace kfe::bench;

void describe(Benchmark &B) {
  int N = B.size({1 << 22, 4'000'037, 10 << 22, 20'011});
  float Rate = 0.02F, Volatility = 0.3F;
  auto Price = B.array<float>("price", Role::Input, N, 5, 30);
  auto Strike = B.array<float>("strike", Role::Input, N, 1, 100);
  auto Years = B.array<float>("years", Role::Input, N, 0.25, 10);
  auto Call = B.array<float>("call", Role::Output, N);
  auto Put = B.array<float>("put", Role::Output, N);
  B.Needs = {.BytesRead = 12.0 * N, .BytesWritten = 8.0 * N};

  B.relaxOpenMP();
  B.program<void(int, float, float, const float *, const float *, const float *,
                 float *, float *)>("black_scholes", [=](auto *Value) {
    Value(N, Rate, Volatility, Price, Strike, Years, Call, Put);
  });
  B.importOpenMP();
  B.rival("portable", [=](Device &D) {
    D.launch("black_scholes", {N}, {128}, N, Rate, Volatility, Price, Strike,
             Years, Call, Put);
  });
  B.rival("tuned", [=](Device &D) {
    constexpr int Chunk = 1 << 14;
    D.launch("black_scholes", {tiles(N, Chunk)}, {1}, N, Chunk, Rate,
             Volatility, Price, Strike, Years, Call, Put);
  });
}
