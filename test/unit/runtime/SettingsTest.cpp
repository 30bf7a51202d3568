#include "runtime/device/DeviceList.h"
#include "runtime/support/Errors.h"
#include <gtest/gtest.h>
#include <map>

using namespace kfe::runtime;
using Variables = std::map<std::string, const char *>;

static Settings with(Variables Given) {
  return readSettings([&](const char *Name) { return Given[Name]; });
}

TEST(Settings, RejectsValuesThatMeanNothing) {
  for (const char *Name : {"KFE_OFFLOAD", "KFE_MEMORY", "KFE_SCHEDULE",
                           "KFE_CHECK", "KFE_MEMORY_LIMIT"}) {
    EXPECT_THROW(with({{Name, "yes"}}), FatalError) << Name;
    EXPECT_NO_THROW(with({{Name, ""}})) << Name;
  }
}

TEST(Settings, ReadsSizesAndDirectories) {
  EXPECT_EQ(with({{"KFE_MEMORY_LIMIT", "3M"}}).MemoryLimit, 3U << 20);
  EXPECT_EQ(with({{"HOME", "/h"}}).CacheDirectory, "/h/.cache/kfe");
  EXPECT_EQ(with({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/x"}}).CacheDirectory,
            "/x/kfe");
  EXPECT_EQ(with({}).CacheDirectory, "");
}

static size_t choose(Variables Given) {
  auto Make = [](const char *Name, const char *Platform, bool IsGPU,
                 bool IsUnified, uint64_t Units) {
    DeviceInfo D;
    D.Name = Name;
    D.PlatformName = Platform;
    D.IsGPU = IsGPU;
    D.IsCPU = !IsGPU;
    D.HasUnifiedMemory = IsUnified;
    D.ComputeUnits = Units;
    D.ClockMHz = 1000;
    return D;
  };
  const DeviceInfo Devices[] = {Make("Cores", "Free", false, true, 128),
                                Make("Built-in", "Chips", true, true, 96),
                                Make("Card", "Boards", true, false, 40),
                                Make("Card", "Boards", true, false, 40)};
  return chooseDevice(Devices, with(std::move(Given)));
}

TEST(DeviceChoice, FollowsTheSetting) {
  EXPECT_EQ(choose({}), 2U);
  EXPECT_EQ(choose({{"KFE_DEVICE", "cpu"}}), 0U);
  EXPECT_EQ(choose({{"KFE_DEVICE", "3"}}), 3U);
  EXPECT_EQ(choose({{"KFE_DEVICE", "chips"}}), 1U);
  EXPECT_EQ(choose({{"KFE_DEVICE", "built"}}), 1U);
  EXPECT_THROW(choose({{"KFE_DEVICE", "4"}}), FatalError);
}

TEST(DeviceChoice, SpreadsRanksOverEqualDevices) {
  EXPECT_EQ(choose({{"OMPI_COMM_WORLD_LOCAL_RANK", "1"}}), 3U);
  EXPECT_EQ(choose({{"OMPI_COMM_WORLD_LOCAL_RANK", "2"}}), 2U);
  EXPECT_EQ(choose({{"SLURM_LOCALID", "1"}, {"KFE_DEVICE", "2"}}), 2U);
}
