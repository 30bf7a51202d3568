#include "runtime/policy/CostAccount.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

constexpr int Launches = 10000;

/// How many of a series of like launches reach the device. \p Runs does what
/// libkfe would for an admitted one.
int deviceRuns(uint64_t Work, bool IsAwaited, auto Runs,
               bool IsFarFaster = false) {
  CostAccount Account(2, IsFarFaster);
  int Count = 0;
  for (int Launch = 0; Launch < Launches; ++Launch)
    Count += Account.admit(Work, IsAwaited) && Runs(Account);
  return Count;
}

bool plainly(CostAccount &) { return true; }

TEST(CostAccount, AWaitNeedsMoreWorkThanAQueuedLaunch) {
  EXPECT_LT(deviceRuns(1 << 22, false, plainly), Launches / 10);
  EXPECT_EQ(deviceRuns(1 << 23, false, plainly), Launches);
  EXPECT_LT(deviceRuns(1 << 23, true, plainly), Launches / 20);
  EXPECT_EQ(deviceRuns(1 << 25, true, plainly), Launches);
}

TEST(CostAccount, SpinningThreadsAndHashedIndicesCount) {
  auto Sleeps = [](CostAccount &Account) {
    return Account.payForSleep(), true;
  };
  auto Hashes = [](CostAccount &Account) {
    return Account.payForReading(1 << 22), true;
  };
  EXPECT_EQ(deviceRuns(1 << 24, true, plainly), Launches);
  EXPECT_LT(deviceRuns(1 << 24, true, Sleeps), Launches / 20);
  EXPECT_LT(deviceRuns(1 << 24, true, Hashes), Launches / 20);
}

TEST(CostAccount, AnInspectionMustBeReused) {
  int Needed = 2;
  auto Reuses = [&](CostAccount &Account) {
    if (Needed == 0)
      return true;
    bool IsInspected = Account.tryPayForInspection();
    Needed -= IsInspected;
    return IsInspected;
  };
  auto Repeats = [](CostAccount &Account) {
    return Account.tryPayForInspection();
  };
  EXPECT_GT(deviceRuns(1 << 30, true, Reuses), Launches - 200);
  EXPECT_LT(deviceRuns(1 << 30, true, Repeats), 20);

  CostAccount Once(2, false);
  EXPECT_FALSE(Once.admit(1 << 30, true) && Once.tryPayForInspection());
}

TEST(CostAccount, AFarFasterKernelAffordsMore) {
  auto Sleeps = [](CostAccount &Account) {
    return Account.payForSleep(), true;
  };
  auto Repeats = [](CostAccount &Account) {
    return Account.tryPayForInspection();
  };
  EXPECT_EQ(deviceRuns(1 << 24, true, Sleeps, true), Launches);
  EXPECT_LT(deviceRuns(1 << 22, true, Sleeps, true), Launches / 20);
  EXPECT_LT(deviceRuns(1 << 30, true, Repeats, true), 20);

  CostAccount Once(2, true);
  EXPECT_TRUE(Once.admit(1 << 30, true) && Once.tryPayForInspection());
}

} // namespace
