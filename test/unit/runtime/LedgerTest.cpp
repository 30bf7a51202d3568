#include "runtime/plan/Ledger.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

constexpr int Launches = 10000;

/// How many of a series of like launches reach the device. \p Runs does what
/// libkfe would for an admitted one.
int deviceRuns(uint64_t Work, bool IsAwaited, auto Runs) {
  Ledger Account(2);
  int Count = 0;
  for (int Launch = 0; Launch < Launches; ++Launch)
    Count += Account.admit(Work, IsAwaited) && Runs(Account);
  return Count;
}

bool plainly(Ledger &) { return true; }

TEST(Ledger, AWaitNeedsMoreWorkThanAQueuedLaunch) {
  EXPECT_EQ(deviceRuns(1 << 21, false, plainly), Launches);
  EXPECT_LT(deviceRuns(1 << 21, true, plainly), Launches / 50);
  EXPECT_EQ(deviceRuns(1 << 25, true, plainly), Launches);
}

TEST(Ledger, SpinningThreadsAndHashedIndicesCount) {
  auto Sleeps = [](Ledger &Account) { return Account.payForSleep(), true; };
  auto Hashes = [](Ledger &Account) {
    return Account.payForReading(1 << 22), true;
  };
  EXPECT_EQ(deviceRuns(1 << 24, true, plainly), Launches);
  EXPECT_LT(deviceRuns(1 << 24, true, Sleeps), Launches / 20);
  EXPECT_LT(deviceRuns(1 << 24, true, Hashes), Launches / 20);
}

TEST(Ledger, AnInspectionMustBeReused) {
  int Needed = 2;
  auto Reuses = [&](Ledger &Account) {
    if (Needed == 0)
      return true;
    bool IsInspected = Account.affordInspection();
    Needed -= IsInspected;
    return IsInspected;
  };
  auto Repeats = [](Ledger &Account) { return Account.affordInspection(); };
  EXPECT_GT(deviceRuns(1 << 30, true, Reuses), Launches - 100);
  EXPECT_LT(deviceRuns(1 << 30, true, Repeats), 20);

  Ledger Once(2);
  EXPECT_FALSE(Once.admit(1 << 30, true) && Once.affordInspection());
}

} // namespace
