#include "runtime/dispatch/Dispatch.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

using Sizes = std::array<size_t, 3>;

class GeometryTest : public testing::Test {
protected:
  GeometryTest() {
    Info.ComputeUnits = 4;
    Info.MemoryBytes = Info.MaxBufferBytes = uint64_t(1) << 32;
    Info.MaxGroupSize = KernelLimit = 1024;
    Info.MaxGroupExtent = {1024, 1024, 64};
    Loop.levels = 2;
  }

  Geometry choose() {
    return chooseGeometry(J, Variant, Kernel, KernelLimit, Info);
  }

  void useGPUShape() {
    Variant.flags = KFE_VARIANT_GPU;
    Kernel.level_of_dimension[0] = 1;
    Kernel.level_of_dimension[1] = 0;
  }

  DeviceInfo Info;
  uint64_t KernelLimit = 0;
  kfe_loop Loop{};
  struct kfe_launch Launch{};
  LoopRecord Record;
  kfe_variant Variant{};
  kfe_kernel Kernel{
      "", nullptr, 0, {-1, -1, -1}, {1, 1, 1}, 0, {0, 0, 0}, 0, nullptr, 0, 0};
  Job J{Loop, Launch, Record, 0, {1000, 1000, 1}, {JobArray{}}, true};
};

TEST_F(GeometryTest, CPUShapeHasSpareChunksUnlessTheyCost) {
  EXPECT_EQ(choose().items(), 16U);
  const kfe_parameter Copies{KFE_PARAM_COPIES, 0, 0};
  Kernel.parameters = &Copies;
  Kernel.parameter_count = 1;
  J.Arrays[0].ExtentBytes = 1 << 20;
  EXPECT_EQ(choose().items(), 4U);
  J.Arrays[0].ExtentBytes = 1 << 30;
  EXPECT_EQ(choose().items(), 1U);
}

TEST_F(GeometryTest, KernelsOwnGroupBeatsTheClauseButNotTheDevice) {
  useGPUShape();
  Loop.group[1] = 128;
  EXPECT_EQ(choose().GroupSize, (Sizes{128, 2, 1}));
  Kernel.group[0] = Kernel.group[1] = 16;
  EXPECT_EQ(choose().GroupSize, (Sizes{16, 16, 1}));
  KernelLimit = 100;
  EXPECT_EQ(choose().GroupSize, (Sizes{16, 4, 1}));
}

TEST_F(GeometryTest, TeamHasTheSizeThatItAsksForIfThatFits) {
  Variant.flags = KFE_VARIANT_GPU | KFE_VARIANT_TEAMS;
  Kernel.level_of_dimension[1] = 0;
  const kfe_parameter Size{KFE_PARAM_GROUP_SIZE, 0, 0};
  Kernel.parameters = &Size;
  Kernel.parameter_count = 1;
  Kernel.group[0] = Kernel.group[1] = 1;
  const uint64_t Threads = 96;
  Launch.scalars = &Threads;
  EXPECT_EQ(choose().GroupSize, (Sizes{96, 1, 1}));
  KernelLimit = 80;
  EXPECT_EQ(choose().GroupSize, (Sizes{64, 1, 1}));
}

TEST_F(GeometryTest, GPUShapeHasAsManyCopiesAsItsWorkRepays) {
  useGPUShape();
  const kfe_parameter Copies{KFE_PARAM_COPIES, 0, 0};
  Kernel.parameters = &Copies;
  Kernel.parameter_count = 1;
  J.Arrays[0].ExtentBytes = 1 << 16;
  EXPECT_EQ(choose().items(), 32U);
  Launch.work = 1 << 24;
  EXPECT_EQ(choose().items(), 1024U);
}

TEST_F(GeometryTest, DimensionWithoutALevelHasOneGroup) {
  useGPUShape();
  Loop.levels = 1;
  Kernel.level_of_dimension[0] = -1;
  Kernel.group[0] = 128;
  Kernel.group[1] = 1;
  EXPECT_EQ(choose().GroupSize, (Sizes{128, 1, 1}));
  EXPECT_EQ(choose().Groups, (Sizes{1, 1000, 1}));
}

TEST_F(GeometryTest, OnlyGPUDevicesSliceLongLaunches) {
  Launch.counts[0] = 10000;
  Launch.work = uint64_t(10000) << 24;
  EXPECT_GE(sliceLength(J, Kernel, Info), 10000U);
  Info.IsGPU = true;
  EXPECT_EQ(sliceLength(J, Kernel, Info), 1024U);
  Launch.work = UINT64_MAX;
  EXPECT_EQ(sliceLength(J, Kernel, Info), 2U);
  Loop.levels = 1;
  EXPECT_EQ(sliceLength(J, Kernel, Info), 256U * Info.ComputeUnits);
  Launch.work = 1000000;
  EXPECT_GE(sliceLength(J, Kernel, Info), 10000U);
}

} // namespace
