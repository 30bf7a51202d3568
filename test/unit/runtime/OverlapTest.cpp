#include "runtime/plan/Overlap.h"
#include "test/unit/runtime/Accesses.h"
#include <gtest/gtest.h>
#include <map>
#include <random>
#include <set>

using namespace kfe::runtime;

/// For each byte, the iterations that touch it.
using Touches = std::map<uint64_t, std::set<uint64_t>>;

static void enumerate(const kfe_access &A, uint64_t Levels, Touches &Into,
                      uint64_t Axis = 0, uint64_t Offset = 0,
                      uint64_t Iteration = 0) {
  if (Axis == A.axis_count) {
    for (uint64_t Byte = 0; Byte < A.size; ++Byte)
      Into[A.origin + Offset + Byte].insert(Iteration);
    return;
  }
  for (uint64_t K = 0; K < A.axes[Axis].count; ++K)
    enumerate(A, Levels, Into, Axis + 1, Offset + K * A.axes[Axis].stride,
              Axis < Levels ? Iteration * 10 + K : Iteration);
}

static kfe_access randomAccess(std::mt19937 &Random,
                               std::vector<kfe_axis> Axes) {
  auto Stride = [&] { return int64_t(Random() % 41 - 20) << Random() % 6; };
  for (kfe_axis &Axis : Axes)
    if (Random() % 3 == 0)
      Axis.stride = Stride();
  if (Random() % 3 == 0)
    Axes.push_back({Stride(), 1 + Random() % 3});
  return affine(0, Write, Random() % 24, Axes, 1 << Random() % 4);
}

TEST(Overlap, AgreesWithEnumeration) {
  std::mt19937 Random(2);
  std::map<Overlap, int> Seen;
  for (int Round = 0; Round < 4000; ++Round) {
    std::vector<kfe_axis> Levels(1 + Random() % 2);
    for (kfe_axis &Level : Levels)
      Level = {int64_t(Random() % 64), 1 + Random() % 5};
    kfe_access A = randomAccess(Random, Levels);
    kfe_access B = randomAccess(Random, Levels);
    Touches OfA, OfB;
    enumerate(A, Levels.size(), OfA);
    enumerate(B, Levels.size(), OfB);
    bool Meet = false, Conflict = false;
    for (const auto &[Byte, Iterations] : OfA) {
      Meet |= OfB.contains(Byte);
      Conflict |= OfB.contains(Byte) &&
                  (Iterations.size() > 1 || OfB[Byte] != Iterations);
    }
    Overlap Answer = overlap(A, B, Levels.size());
    ++Seen[Answer];
    ASSERT_NE(Answer, Conflict ? Overlap::Independent : Overlap::Conflict);
    ASSERT_NE(overlap(A, B, 0),
              Meet ? Overlap::Independent : Overlap::Conflict);
  }
  EXPECT_GT(Seen[Overlap::Conflict], 1000);
  EXPECT_GT(Seen[Overlap::Independent], 1000);
  EXPECT_LT(Seen[Overlap::Unknown], 10);
}

TEST(Overlap, DecidesLargeViews) {
  constexpr int64_t N = 100000;
  auto Answer = [](int64_t Offset, const std::vector<kfe_axis> &Written,
                   const std::vector<kfe_axis> &Other, uint64_t Levels) {
    return overlap(affine(0, Write, 0, Written), affine(1, Read, Offset, Other),
                   Levels);
  };
  const std::vector<kfe_axis> Rows = {{4 * N, N}, {4, N}};
  EXPECT_EQ(Answer(0, Rows, Rows, 2), Overlap::Independent);
  EXPECT_EQ(Answer(0, Rows, Rows, 1), Overlap::Independent);
  EXPECT_EQ(Answer(4, Rows, Rows, 2), Overlap::Conflict);
  EXPECT_EQ(Answer(0, Rows, {{4, N}, {4 * N, N}}, 2), Overlap::Conflict);
  EXPECT_EQ(Answer(4, {{8, N}}, {{8, N}}, 1), Overlap::Independent);
  EXPECT_EQ(Answer(4, {{8, N}}, {{16, N}}, 1), Overlap::Independent);
  const std::vector<kfe_axis> HalfRows = {{8 * N, N}, {4, N}};
  EXPECT_EQ(Answer(4 * N, HalfRows, HalfRows, 2), Overlap::Independent);
}

TEST(Overlap, GuardedAccessesProveNoConflict) {
  EXPECT_EQ(overlap(affine(0, Write, 0, {{4, 9}}),
                    guarded(affine(1, Read, 4, {{4, 9}})), 1),
            Overlap::Unknown);
}

TEST(Footprint, IsExactOrACover) {
  std::mt19937 Random(3);
  int Exact = 0;
  for (int Round = 0; Round < 2000; ++Round) {
    kfe_access A = randomAccess(Random, {{512, 5}, {8, 9}});
    Slice Part = {Random() % 3, 1 + Random() % 3};
    Touches All;
    enumerate(A, 1, All);
    RangeSet Truth;
    for (const auto &[Byte, Iterations] : All)
      if (Iterations.lower_bound(Part.First) !=
          Iterations.lower_bound(Part.First + Part.Count))
        Truth.append({Byte, Byte + 1});
    Footprint Found = footprintOf(A, Part);
    ASSERT_EQ(Found.Bytes, Found.IsExact ? Truth : Truth.hull());
    Exact += Found.IsExact;
  }
  EXPECT_GT(Exact, 100);
}
