#include "runtime/support/Wavefront.h"
#include <gtest/gtest.h>
#include <numeric>
#include <random>
#include <utility>

using namespace kfe::runtime;

namespace {

constexpr uint64_t Rows = 200, Margin = 8, ArrayLength = 2 * Rows + 2 * Margin;

/// to[k * Step] = f(from[k * Step + Offset], from[k * Step], from[Fixed])
struct Stencil {
  uint64_t To, From, Step;
  int64_t Offset;
  bool ReadsFixed;

  uint64_t fixed() const { return From + Rows - 1; }

  void run(std::vector<uint64_t> &Memory, uint64_t First,
           uint64_t Count) const {
    for (uint64_t K = First; K < First + Count; ++K)
      Memory[To + K * Step] = Memory[From + K * Step + Offset] * 31 +
                              Memory[From + K * Step] * 7 +
                              (ReadsFixed ? Memory[fixed()] : 1);
  }

  Sweep sweep(uint64_t Slice, uint64_t Grain) const {
    auto Moving = [&](uint64_t Begin, bool Writes) {
      return Stream{
          {Begin, Begin + 1}, Step, {Begin, Begin + Rows * Step}, Writes};
    };
    Sweep S{
        {Moving(To, true), Moving(From, false), Moving(From + Offset, false)},
        Rows,
        Slice,
        Grain};
    if (Range One{fixed(), fixed() + 1}; ReadsFixed)
      S.Streams.push_back({One, 0, One, false});
    return S;
  }
};

uint64_t array(uint64_t Number) { return Number % 3 * ArrayLength + Margin; }

} // namespace

TEST(WavefrontTest, GivesWhatRunningInOrderGives) {
  std::mt19937 Dice(7); // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int Trial = 0; Trial < 300; ++Trial) {
    std::vector<uint64_t> Want(3 * ArrayLength);
    std::iota(Want.begin(), Want.end(), 0);
    std::vector<uint64_t> Got = Want;
    Wavefront Held;
    for (int Launch = 0; Launch < 20; ++Launch) {
      uint64_t To = Dice() % 3, Grain = 1 + Dice() % 6;
      Stencil Loop{array(To), array(To + 1 + Dice() % 2), Dice() % 8 ? 1U : 2U,
                   int64_t(Dice() % 11) - 5, Dice() % 8 == 0};
      Loop.run(Want, 0, Rows);
      Sweep S = Loop.sweep(Grain * (1 + Dice() % 9), Grain);
      S.Run = [&Got, Loop, Grain](uint64_t First, uint64_t Count) {
        EXPECT_EQ(First % Grain, 0U);
        Loop.run(Got, First, Count);
      };
      Held.add(std::move(S));
    }
    Held.run();
    ASSERT_EQ(Got, Want) << "in trial " << Trial;
  }
}

TEST(WavefrontTest, KeepsTimeStepsCloseBehindEachOther) {
  std::vector<std::array<uint64_t, 3>> Slices;
  Wavefront Held;
  for (uint64_t Step = 0; Step < 2; ++Step) {
    Sweep S = Stencil{array(1 - Step), array(Step), 1, 1, false}.sweep(80, 1);
    S.Run = [&Slices, Step](uint64_t First, uint64_t Count) {
      Slices.push_back({Step, First, Count});
    };
    Held.add(std::move(S));
  }
  Held.run();
  EXPECT_EQ(
      Slices,
      (decltype(Slices){
          {0, 0, 80}, {1, 0, 79}, {0, 80, 120}, {1, 79, 80}, {1, 159, 41}}));
}

TEST(WavefrontTest, RepeatsOnlyTheSliceThatFailed) {
  uint64_t Calls = 0, Next = 0;
  Sweep S = Stencil{array(0), array(1), 1, 0, false}.sweep(10, 1);
  S.Run = [&](uint64_t First, uint64_t Count) {
    if (++Calls == 3)
      throw std::runtime_error("the driver failed");
    EXPECT_EQ(First, std::exchange(Next, First + Count));
  };
  Wavefront Held;
  Held.add(S);
  S.Run = [](uint64_t, uint64_t) {};
  Held.add(S);
  EXPECT_THROW(Held.run(), std::runtime_error);
  EXPECT_FALSE(Held.empty());
  Held.run();
  EXPECT_EQ(Next, Rows);
}
