#include "runtime/policy/Handover.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/policy/Residency.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

Settings under(OffloadMode Mode, bool Check = false) {
  Settings S;
  S.Offload = Mode;
  S.Check = Check;
  return S;
}

TEST(LaunchSize, AnOpenMPLoopNeedsMoreWork) {
  const Settings Auto = under(OffloadMode::Auto);
  kfe_loop Loop{};
  EXPECT_FALSE(isLargeEnough(Loop, 131071, Auto));
  EXPECT_TRUE(isLargeEnough(Loop, 131072, Auto));
  Loop.flags = KFE_LOOP_THREADED;
  EXPECT_FALSE(isLargeEnough(Loop, 8 * 131072 - 1, Auto));
  EXPECT_TRUE(isLargeEnough(Loop, 8 * 131072, Auto));
}

TEST(LaunchSize, SettingsOverrideIt) {
  const kfe_loop Loop{};
  for (const Settings &S :
       {under(OffloadMode::Prefer), under(OffloadMode::Require),
        under(OffloadMode::Auto, /*Check=*/true)}) {
    EXPECT_TRUE(offloadsAtAnyCost(S));
    EXPECT_TRUE(isLargeEnough(Loop, 0, S));
  }
  EXPECT_FALSE(offloadsAtAnyCost(under(OffloadMode::Auto)));
  EXPECT_FALSE(isLargeEnough(Loop, uint64_t(1) << 60,
                             under(OffloadMode::Off, /*Check=*/true)));
}

TEST(LaunchSize, AProfileSeesEveryLaunchAndChangesNoDecision) {
  Settings S;
  EXPECT_EQ(inlineThreshold(S), BreakEvenWork);
  S.ProfileTable = true;
  EXPECT_EQ(inlineThreshold(S), 0U);
  EXPECT_EQ(minimumWork(S), BreakEvenWork);
}

TEST(Residency, BudgetsGrowWithTheDataToFetch) {
  // Shared memory has nothing to fetch, but may still touch an array's edges.
  EXPECT_EQ(touchBudget(0), 16384U);
  EXPECT_EQ(touchBudget(1 << 20), 16384U + 4096);
}

TEST(InspectionCost, LooseRangesMayGrowWithTheWork) {
  EXPECT_EQ(looseRangeLimit(1, /*SharesMemory=*/false), 16U << 10);
  EXPECT_EQ(looseRangeLimit(1 << 20, /*SharesMemory=*/false), 8U << 20);
  EXPECT_EQ(looseRangeLimit(1 << 20, /*SharesMemory=*/true), 64U << 20);
  constexpr uint64_t Huge = uint64_t(1) << 61;
  EXPECT_GE(looseRangeLimit(Huge, /*SharesMemory=*/false), Huge);
}

TEST(InspectionCost, CostlyHashesAreTakenEverMoreRarely) {
  std::vector<uint64_t> Hashed;
  for (uint64_t Run = 1; Run <= 20; ++Run) {
    EXPECT_TRUE(isWorthHashing(1000, 128 * 1000, Run));
    if (isWorthHashing(1001, 128 * 1000, Run))
      Hashed.push_back(Run);
  }
  EXPECT_EQ(Hashed, (std::vector<uint64_t>{2, 4, 8, 16}));
}

TEST(InspectionCost, ALongLoopMustRepayItsFootprints) {
  EXPECT_TRUE(repaysFootprints(0, FootprintSample));
  EXPECT_FALSE(repaysFootprints(0, FootprintSample + 1));
  EXPECT_FALSE(repaysFootprints(512 * 5000 - 1, 5000));
  EXPECT_TRUE(repaysFootprints(512 * 5000, 5000));
}

TEST(HandOver, ARegionIsHandedOverWhileItsLoopsAreShort) {
  kfe_handover Point{};
  auto HandedOver = [&](int Visits, uint64_t LargeLaunches, uint64_t Count) {
    int Total = 0;
    for (int Visit = 0; Visit < Visits; ++Visit)
      Total += shouldHandOver(Point, LargeLaunches, Count);
    return Total;
  };
  EXPECT_EQ(HandedOver(40, 0, 100), 8);
  // A large launch, or a much longer loop, makes it wait again.
  EXPECT_EQ(HandedOver(40, 1, 100), 8);
  EXPECT_EQ(HandedOver(40, 1, 1000), 8);
  // It still tries the device now and then.
  EXPECT_EQ(HandedOver(256, 1, 1000), 254);
}

} // namespace
