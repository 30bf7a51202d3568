#include "runtime/policy/Forecast.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

/// An exact loop with lanes, which writes a megabyte.
class Forecasts : public testing::Test {
protected:
  Forecasts() {
    Kernel.tile[0] = 16;
    Loop.program = &Program;
    Loop.levels = Loop.access_count = 1;
    Loop.flags = KFE_LOOP_EXACT;
    Access.flags = KFE_ACCESS_WRITE | KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE;
    Access.begin = 1 << 20;
    Access.end = 2 << 20;
    Launch.counts[0] = 1 << 18;
    Launch.work = 1 << 24;
    Launch.accesses = &Access;
  }

  Forecast expected() const { return forecast(Loop, Launch, Found, On); }
  double speedUp() const { return expected().Host / expected().Kernel; }

  kfe_kernel Kernel{};
  kfe_variant Variant{nullptr, 0, 0, &Kernel, 1, KFE_VARIANT_FASTER, 0, 0};
  kfe_program Program{nullptr, &Variant, 1};
  kfe_loop Loop{};
  kfe_access Access{};
  struct kfe_launch Launch{};
  Findings Found;
  Machine On{.Units = 8};
};

TEST_F(Forecasts, ThreadsLeaveACPUDeviceOnlyItsBetterCode) {
  EXPECT_DOUBLE_EQ(speedUp(), 8);
  On.HostThreads = 8;
  EXPECT_DOUBLE_EQ(speedUp(), 1);
  Variant.flags |= KFE_VARIANT_FAR_FASTER;
  EXPECT_GT(speedUp(), 2);
  Variant.flags = KFE_VARIANT_MAY_LOSE;
  EXPECT_LT(speedUp(), 0.5);
}

TEST_F(Forecasts, FewIterationsLeaveUnitsIdle) {
  Launch.counts[0] = 32;
  EXPECT_DOUBLE_EQ(speedUp(), 2);
  On.IsGPU = true;
  Launch.counts[0] = 1;
  EXPECT_LT(speedUp(), 0.1);
}

TEST_F(Forecasts, ASampleScalesBothSides) {
  const Forecast Bound = expected();
  Found.RealShare = 0.25;
  EXPECT_DOUBLE_EQ(expected().Host, Bound.Host / 4);
  EXPECT_DOUBLE_EQ(expected().Kernel, Bound.Kernel / 4);
  EXPECT_EQ(expected().Work, Bound.Work);
}

TEST_F(Forecasts, OnlyMemoryOfItsOwnNeedsCopies) {
  Loop.inspector_percent = 100;
  Found = {.Inspects = false, .InspectsForCopies = true};
  EXPECT_EQ(expected().Copies, 0);
  EXPECT_EQ(expected().Inspection, 0);
  On.HasOwnMemory = true;
  EXPECT_DOUBLE_EQ(expected().Copies, (1 << 20) * price::CopiedByte);
  EXPECT_GT(expected().Inspection, 0);
}

TEST_F(Forecasts, ContendedAtomicsLoseUnlessPrivatised) {
  Loop.flags |= KFE_LOOP_HAS_ATOMICS;
  EXPECT_LT(speedUp(), 1);
  Variant.max_copy_bytes = 1 << 20;
  EXPECT_GT(speedUp(), 1);
}

} // namespace
