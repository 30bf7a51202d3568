#include "runtime/tiling/SplitTiling.h"
#include <algorithm>
#include <gtest/gtest.h>
#include <numeric>
#include <random>

using namespace kfe::runtime;

namespace {

constexpr uint64_t Rows = 200, Margin = 8, ArrayLength = 2 * Rows + 2 * Margin;

/// to[k * Step] = f(from[k * Step + Offset], from[k * Step], from[Fixed])
struct Stencil {
  uint64_t To, From, Step;
  int64_t Offset;
  bool ReadsFixed = false;
  int64_t Count = Rows;

  uint64_t fixed() const { return From + Rows - 1; }

  void run(std::vector<uint64_t> &Memory, uint64_t First,
           uint64_t Count) const {
    for (uint64_t K = First; K < First + Count; ++K)
      Memory[To + K * Step] = Memory[From + K * Step + Offset] * 31 +
                              Memory[From + K * Step] * 7 +
                              (ReadsFixed ? Memory[fixed()] : 1);
  }

  Sweep sweep() const {
    auto Moving = [&](uint64_t Begin, bool Writes) {
      return SweepAccess{
          {Begin, Begin + 1}, Step, {Begin, Begin + Count * Step}, Writes};
    };
    Sweep S{
        {Moving(To, true), Moving(From, false), Moving(From + Offset, false)},
        Count,
        1};
    if (Range One{fixed(), fixed() + 1}; ReadsFixed)
      S.Accesses.push_back({One, 0, One, false});
    return S;
  }
};

uint64_t array(uint64_t Number) { return Number % 3 * ArrayLength + Margin; }

void runTile(const Tile &T, std::span<const Stencil> Loops, int64_t Step,
             std::vector<uint64_t> &Memory) {
  for (int64_t Front = 0; Front < int64_t(2 * Rows); Front += Step)
    for (size_t I = 0; I < T.size(); ++I) {
      int64_t First = std::max(T[I].Begin, Front - T[I].Lag);
      int64_t End = std::min(T[I].End, Front - T[I].Lag + Step);
      if (First < End)
        Loops[I].run(Memory, First, End - First);
    }
}

Stencil timeStep(uint64_t Number) {
  return {array((Number + 1) % 2), array(Number % 2), 1, 1};
}

} // namespace

TEST(SplitTilingTest, GivesWhatRunningInOrderGives) {
  std::mt19937 Dice(7); // NOLINT(bugprone-random-generator-seed): repeatable.
  size_t Longest = 0;
  for (int Trial = 0; Trial < 2000; ++Trial) {
    std::vector<uint64_t> Want(3 * ArrayLength);
    std::iota(Want.begin(), Want.end(), 0);
    std::vector<uint64_t> Got = Want;
    SplitTiling Tiling(1 + Dice() % 4);
    std::vector<Stencil> Loops;
    for (int Launch = 0; Launch < 20; ++Launch) {
      uint64_t To = Dice() % 3;
      Stencil Loop{array(To),
                   array(To + 1 + Dice() % 2),
                   Dice() % 16 ? 1U : 2U,
                   int64_t(Dice() % 11) - 5,
                   Dice() % 16 == 0,
                   int64_t(Rows - Dice() % 3 * 9)};
      if (!Tiling.tryAdd(Loop.sweep()))
        continue;
      Loop.run(Want, 0, Loop.Count);
      Loops.push_back(Loop);
    }
    for (std::vector<Tile> &Tiles : Tiling.phases()) {
      std::ranges::shuffle(Tiles, Dice);
      for (const Tile &T : Tiles)
        runTile(T, Loops, int64_t(1 + Dice() % 9), Got);
    }
    ASSERT_EQ(Got, Want) << "in trial " << Trial;
    Longest = std::max(Longest, Loops.size());
  }
  EXPECT_EQ(Longest, 16U);
}

TEST(SplitTilingTest, LeavesWedgesNoWiderThanNeeded) {
  SplitTiling Tiling(2);
  for (uint64_t Step = 0; Step < 5; ++Step)
    ASSERT_TRUE(Tiling.tryAdd(timeStep(Step).sweep()));
  auto [Tiles, Wedges] = Tiling.phases();
  EXPECT_EQ(Tiles.size(), 2U);
  ASSERT_EQ(Wedges.size(), 1U);
  EXPECT_EQ(Wedges[0].back().Begin, 96);
  EXPECT_EQ(Wedges[0].back().End, 104);
}

TEST(SplitTilingTest, StopsBeforeWedgesFillHalfATile) {
  SplitTiling Tiling(10);
  uint64_t Steps = 0;
  while (Tiling.tryAdd(timeStep(Steps).sweep()))
    ++Steps;
  EXPECT_EQ(Steps, 6U);
}
