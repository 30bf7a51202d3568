// Plays launches against an account, with made-up times.

#include "runtime/policy/Account.h"
#include <algorithm>
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

constexpr double Ms = price::Millisecond;

struct Loop {
  Forecast Expected;
  /// What a launch really takes, and what host code then pays.
  double Host, Device, Afterwards = 0;
  Ledger Books = {};
  bool HasRun = false;
  int DeviceRuns = 0;
};

Loop loop(double ExpectedHost, double ExpectedKernel, double Host,
          double Device) {
  return {{.Host = ExpectedHost, .Kernel = ExpectedKernel, .Build = 1000 * Ms},
          Host,
          Device};
}

struct Program {
  explicit Program(bool IsMeasured, unsigned Cores = 1)
      : By(IsMeasured, Cores) {}

  Decision launch(Loop &L) {
    Decision D = By.decide(L.Books, L.Expected, L.HasRun);
    if (D.Is == Decision::OpenFirst) {
      By.noteOpen();
      Time += price::OpeningDevice;
      D = By.decide(L.Books, L.Expected, L.HasRun);
    }
    const Side Taken = Side(D.wantsDevice());
    const bool IsTimed = L.Books.needsTiming(D.Weighed) || Taken == OnHost;
    By.book(L.Books, L.Expected, D, Taken, L.HasRun);
    const double Spent = Taken == OnDevice ? L.Device : L.Host;
    if (By.IsMeasured ? IsTimed : Taken == OnDevice)
      L.Books.addSample(Taken, L.Expected.Work, Spent);
    Time += Spent;
    if (Taken == OnDevice) {
      L.Books.charge(L.Afterwards);
      Time += L.Afterwards;
      L.HasRun = true;
      ++L.DeviceRuns;
    }
    return D;
  }

  /// Returns the time of these launches.
  double run(Loop &L, int Launches) {
    const double Before = Time;
    for (int Launch = 0; Launch < Launches; ++Launch)
      launch(L);
    return Time - Before;
  }

  Account By;
  double Time = 0;
};

TEST(MeasuredAccount, FindsTheFasterSideWhateverTheForecast) {
  for (double ExpectedKernel : {0.1 * Ms, 1 * Ms, 5 * Ms})
    for (double Device : {0.2 * Ms, 0.6 * Ms, 1.5 * Ms, 100 * Ms}) {
      Program P(true);
      Loop L = loop(Ms, ExpectedKernel, Ms, Device);
      EXPECT_LT(P.run(L, 20000), 1.15 * 20000 * std::min(Ms, Device))
          << ExpectedKernel << " " << Device;
    }
}

TEST(MeasuredAccount, LooksAgainWhenThingsChange) {
  Program P(true);
  Loop L = loop(Ms, Ms, Ms, 0.5 * Ms);
  P.run(L, 2000);
  L.Device = 3 * Ms;
  P.run(L, 1000);
  EXPECT_LT(P.run(L, 1000), 1100 * Ms);
  L.Device = 0.5 * Ms;
  P.run(L, 3000);
  EXPECT_LT(P.run(L, 1000), 600 * Ms);
}

TEST(MeasuredAccount, AShortProgramNeverOpensTheDevice) {
  Program P(true);
  Loop L = loop(Ms, 0.1 * Ms, Ms, 0.1 * Ms);
  EXPECT_EQ(P.run(L, 40), 40 * Ms);
  EXPECT_FALSE(P.By.isOpen());
  EXPECT_EQ(P.launch(L).Is, Decision::SparesOpening);
}

TEST(MeasuredAccount, OnlyALaunchThatRepaysItWaitsForABuild) {
  auto NeedOf = [](double Host) {
    Loop L = loop(Host, 0, Host, 0);
    return Program(true).launch(L).Need;
  };
  EXPECT_EQ(NeedOf(100 * Ms), Urgency::None);
  EXPECT_EQ(NeedOf(500 * Ms), Urgency::Background);
  EXPECT_EQ(NeedOf(2000 * Ms), Urgency::Now);
}

TEST(MeasuredAccount, TheNextRunStartsOnTheFasterSide) {
  Program First(true), Second(true);
  Loop L = loop(10 * Ms, 10 * Ms, 10 * Ms, Ms);
  First.run(L, 100);
  L.Books.startNextRun();
  L.HasRun = false;
  Second.By.expectGain(L.Books.gainInRun());
  EXPECT_TRUE(Second.launch(L).wantsDevice());
}

TEST(Account, WhatHostCodePaysAfterwardsCounts) {
  for (bool IsMeasured : {false, true}) {
    Program P(IsMeasured);
    Loop L = loop(Ms, 0.1 * Ms, Ms, 0.1 * Ms);
    L.Afterwards = 20 * Ms;
    EXPECT_LT(P.run(L, 5000), 1.15 * 5000 * Ms);
    EXPECT_GT(L.DeviceRuns, 0);
  }
}

TEST(Account, SmallLaunchesFollowTheDataUntilFetchingIsCheaper) {
  for (bool IsMeasured : {false, true}) {
    Program P(IsMeasured);
    Loop Large = loop(5000 * Ms, Ms, 5000 * Ms, Ms),
         Small = loop(0, 0, 0, price::Launch);
    Large.Expected.Copies = 1000 * price::Launch;
    P.launch(Large);
    P.run(Small, 5000);
    EXPECT_NEAR(Small.DeviceRuns, 1000, 150);
  }
}

TEST(CountedAccount, NeverTriesAKernelThatCannotWin) {
  Program P(false);
  Loop L = loop(Ms, Ms, Ms, 0);
  P.run(L, 10000);
  EXPECT_EQ(L.DeviceRuns, 0);
}

TEST(CountedAccount, WaitsForFewBuildsInAShortRun) {
  Program P(false);
  int Built = 0;
  for (int Each = 0; Each < 20; ++Each) {
    Loop L = loop(60 * Ms, Ms, 60 * Ms, Ms);
    P.launch(L);
    Built += L.DeviceRuns;
  }
  EXPECT_EQ(Built, 1);
}

TEST(CountedAccount, OneWaitServesABuildOnEachCore) {
  for (unsigned Cores : {1, 2, 3}) {
    Program P(false, Cores);
    std::vector<Loop> Loops(4, loop(3 * Ms, Ms, 3 * Ms, Ms));
    for (int Step = 0; Step < 40; ++Step)
      for (Loop &L : Loops)
        P.launch(L);
    EXPECT_EQ(std::ranges::count(Loops, true, &Loop::HasRun), Cores);
  }
}

TEST(Account, TheReasonHasTheFigures) {
  Program P(true);
  Loop L = loop(0.02 * Ms, 0.01 * Ms, 0.01 * Ms, 0);
  P.launch(L);
  EXPECT_EQ(reasonForHost(P.launch(L), true),
            "a launch takes 10.0 us (measured) on the host and 45.0 us "
            "(estimated) on the device; KFE_OFFLOAD=prefer always offloads it");
}

} // namespace
