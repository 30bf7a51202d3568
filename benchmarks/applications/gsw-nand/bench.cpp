#include "kfe/bench.h"
#include "gsw.h"

#include <cstdint>

using namespace kfe::bench;

void describe(Benchmark &B) {
  int Gates = B.size({.Usual = 16, .Quick = 4});
  auto Secret = B.array<uint32_t>("secret", Role::Input, ROWS, 0, 0x1p32);
  auto Key = B.array<uint32_t>("key", Role::Input, ROWS * SAMPLES, 0, 0x1p32);
  Secret[ROWS - 1] = 1;
  for (int K = 0; K < SAMPLES; ++K) {
    uint32_t Last = static_cast<int>(B.random(-5, 5));
    for (int Row = 0; Row < ROWS - 1; ++Row)
      Last -= Secret[Row] * Key[Row * SAMPLES + K];
    Key[(ROWS - 1) * SAMPLES + K] = Last;
  }
  auto Coins = B.array<uint8_t>("coins", Role::Input,
                                2 * Gates * SAMPLES * COLUMNS, 0, 2);
  // The gates go through the truth table in turn.
  auto Bit = B.array<uint8_t>("bit", Role::Input, 2 * Gates);
  for (int Gate = 0; Gate < Gates; ++Gate) {
    Bit[Gate] = Gate & 1;
    Bit[Gates + Gate] = Gate >> 1 & 1;
  }
  auto Result = B.array<uint8_t>("result", Role::Output, Gates);

  B.program<void(int, const uint32_t *, const void *, const void *,
                 const uint8_t *, uint8_t *)>("gsw_nand", [=](auto *Compute) {
    Compute(Gates, Secret, Key, Coins, Bit, Result);
  });
  for (int Gate = 0; Gate < Gates; ++Gate)
    B.verify("decryption gives NAND",
             [=] { return Result[Gate] == !(Bit[Gate] && Bit[Gates + Gate]); });
}
