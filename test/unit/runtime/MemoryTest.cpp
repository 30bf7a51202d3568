// These tests open the default OpenCL device. They build no kernels: a transfer
// into or out of a bound buffer stands in for one.

#include "runtime/memory/Memory.h"
#include "test/unit/runtime/Accesses.h"
#include <cstring>
#include <gtest/gtest.h>
#include <sys/mman.h>

using namespace kfe::runtime;

namespace {

constexpr uint64_t Page = 4096, HostBytes = 4 * Page;

/// A loop with one array, over host memory that starts out as all 'h'.
/// Positions are offsets into that memory.
class MemoryTest : public testing::Test {
protected:
  explicit MemoryTest(bool AlwaysCopy, uint64_t Limit = UINT64_MAX)
      : Target(open(AlwaysCopy, Limit)) {
    std::memset(Host.data(), 'h', HostBytes);
    Loop.levels = Loop.array_count = 1;
    Loop.arrays = &Array;
    Launch.bases = &Base;
  }
  void TearDown() override { Target.finish(); }

  static Device open(bool AlwaysCopy, uint64_t Limit) {
    Settings S;
    S.Device = settings().Device;
    S.AlwaysCopy = AlwaysCopy;
    S.MemoryLimit = Limit;
    S.ProfileTable = true; // Makes the device count bytes.
    std::vector<DeviceInfo> Devices = findDevices();
    return {Devices[chooseDevice(Devices, S)], S};
  }

  Range bytes(uint64_t Begin, uint64_t End) const {
    return {Base + Begin, Base + End};
  }
  kfe_access access(uint64_t Flags, uint64_t Begin, uint64_t End) const {
    return affine(0, Flags, Base + Begin - Start, {{1, End - Begin}}, 1);
  }
  Plan plan(const kfe_access &A) const {
    return {Loop, {0, A.axes[0].count}, {A}, nullptr};
  }

  Layout bind(const kfe_access &A) {
    const Plan P = plan(A);
    Layout L(P, P.Whole);
    Job J{Loop, Launch, Record, 0, {P.Whole.Count, 1, 1}, {JobArray{}}, true};
    Data.bind(P, L, J);
    Bound = J.Arrays[0];
    return L;
  }
  void launch(const kfe_access &A) { Data.commit(bind(A), Record); }

  /// What a kernel of the last launch would see, and do.
  std::string onDevice(uint64_t Begin, uint64_t End) {
    std::string Seen(End - Begin, '?');
    const HostRows Wanted{{Range{Begin, End}.shifted(Bound.Offset)},
                          Seen.data()};
    Target.download(Bound.Buffer, {&Wanted, 1}, Uncounted);
    return Seen;
  }
  void queueStore(uint64_t Begin, uint64_t End, char Value) {
    Target.upload(Bound.Buffer, {Range{Begin, End}.shifted(Bound.Offset)},
                  Stored.emplace_back(End - Begin, Value).data(), Uncounted);
  }
  /// A launch that surely writes all of a range.
  void fill(uint64_t Begin, uint64_t End, char Value) {
    const Layout L = bind(access(Write, Begin, End));
    queueStore(Begin, End, Value);
    Data.commit(L, Record);
  }

  std::string onHost(uint64_t Begin, uint64_t End) const {
    return {Host.data() + Begin, End - Begin};
  }
  void fetchAll() { Data.touch(Range::everything(), KFE_TOUCH_READ); }

  /// The bytes that have been copied one way since the last call.
  uint64_t moved(Activity Direction) {
    Target.finish();
    return Record.Tallies[Direction].Bytes.exchange(0);
  }

  /// Runs a launch that changes bytes 10 to 20 in place, and undoes it.
  void updateAndUndo() {
    const Layout L = bind(access(Read | Write, 0, 100));
    std::unique_ptr<Snapshot> Old = Data.save(L);
    queueStore(10, 20, 'n');
    Data.commit(L, Record);
    Data.touch(L.Written, KFE_TOUCH_WRITE);
    EXPECT_EQ(onHost(10, 20), "nnnnnnnnnn");
    Old->restore(Record);
  }

  Pages Host{HostBytes};
  const uint64_t Base = Host.range().Begin;
  std::deque<std::string> Stored;
  LoopRecord Record, Uncounted;
  Device Target;
  PresentTable Present;
  Memory Data{Target, Present};
  const kfe_array Array{"a", 0};
  kfe_loop Loop{};
  struct kfe_launch Launch{};
  JobArray Bound;
};

struct MirrorsTest : MemoryTest {
  MirrorsTest() : MemoryTest(/*AlwaysCopy=*/true) {}
};

TEST_F(MirrorsTest, UploadsOnlyWhatIsMissing) {
  Host.data()[999] = 'a';
  Host.data()[1000] = 'b';
  launch(access(Read, 0, 1000));
  EXPECT_EQ(moved(Upload), 1000U);
  launch(access(Read, 100, 900));
  EXPECT_EQ(moved(Upload), 0U);
  launch(access(Read, 500, 1300));
  EXPECT_EQ(moved(Upload), 300U);
  EXPECT_EQ(onDevice(998, 1002), "habh");
  fetchAll();
  EXPECT_EQ(moved(Download), 0U);
}

TEST_F(MirrorsTest, ResultsComeBackOnceAndOnlyWhereTouched) {
  fill(0, 1000, 'd');
  EXPECT_EQ(moved(Upload), 0U);
  Data.touch(bytes(10, 12), KFE_TOUCH_READ);
  EXPECT_EQ(onHost(9, 13), "hddh");
  EXPECT_EQ(moved(Download), 2U);
  EXPECT_FALSE(Data.hasResultsIn(bytes(10, 12)));
  EXPECT_EQ(Data.sureResultsIn(bytes(0, 12)), RangeSet(bytes(0, 10)));
  fetchAll();
  EXPECT_EQ(moved(Download), 998U);
  EXPECT_EQ(onHost(0, 1001), std::string(1000, 'd') + "h");
  launch(access(Read, 0, 1000));
  EXPECT_EQ(moved(Upload), 0U);
}

TEST_F(MirrorsTest, ARectangleMovesWithoutItsGaps) {
  launch(affine(0, Write, Base - Start, {{256, 8}, {1, 64}}, 1));
  queueStore(0, 7 * 256 + 64, 'd');
  fetchAll();
  EXPECT_EQ(moved(Upload), 0U);
  EXPECT_EQ(moved(Download), 8U * 64);
  for (uint64_t Row = 0; Row < 8; ++Row)
    EXPECT_EQ(onHost(Row * 256, Row * 256 + 256),
              std::string(64, 'd') + std::string(192, 'h'));
}

TEST_F(MirrorsTest, AGuardedWriteStoresOnlyWhatChanged) {
  launch(guarded(access(Write, 0, 100)));
  queueStore(1, 2, 'd');
  // Another thread may own the bytes that the loop skips.
  Host.data()[2] = 't';
  fetchAll();
  EXPECT_EQ(onHost(0, 4), "hdth");
}

TEST_F(MirrorsTest, AGuardedRangeMayReachUnmappedMemory) {
  ASSERT_EQ(mprotect(Host.data() + Page, Page, PROT_NONE), 0);
  launch(guarded(access(Read | Write, Page - 2, Page + 2)));
  EXPECT_EQ(onDevice(Page - 2, Page + 2), std::string("hh\0\0", 4));
  queueStore(Page - 1, Page, 'd');
  fetchAll();
  EXPECT_EQ(onHost(Page - 2, Page), "hd");
}

TEST_F(MirrorsTest, AHostWriteFetchesAndThenForgets) {
  fill(0, 1000, 'd');
  Data.touch(bytes(10, 12), KFE_TOUCH_WRITE);
  Host.data()[10] = 'w';
  launch(access(Read, 0, 1000));
  EXPECT_EQ(moved(Upload), 2U);
  EXPECT_EQ(onDevice(9, 13), "dwdd");
}

TEST_F(MirrorsTest, AnOverwriteDropsResultsAndTheirMirror) {
  fill(0, 1000, 'd');
  Data.touch(bytes(0, 500), KFE_TOUCH_OVERWRITE);
  EXPECT_EQ(Data.sureResultsIn(Range::everything()),
            RangeSet(bytes(500, 1000)));
  Data.touch(bytes(0, 1000), KFE_TOUCH_OVERWRITE);
  EXPECT_FALSE(Data.hasCopies());
  EXPECT_EQ(moved(Download), 0U);
}

TEST_F(MirrorsTest, MergingKeepsResultsOnTheDevice) {
  fill(3, 100, 'd');
  launch(guarded(access(Write, 200, 300)));
  queueStore(250, 251, 'g');
  moved(Upload);
  launch(access(Read, 0, 300));
  EXPECT_EQ(moved(Upload), 103U);
  EXPECT_EQ(moved(Download), 0U);
  std::string Want(300, 'h');
  Want.replace(3, 97, 97, 'd');
  Want[250] = 'g';
  EXPECT_EQ(onDevice(0, 300), Want);
  // The merged mirror must still know which guarded bytes are unchanged.
  Want[260] = Host.data()[260] = 't';
  fetchAll();
  EXPECT_EQ(onHost(0, 300), Want);
}

TEST_F(MirrorsTest, AnOutSectionHasOneBufferAndIsNeverUploaded) {
  Present.enter({KFE_DATA_ENTER, KFE_OUT, "a", "f.c", 1}, Base, bytes(0, 1000));
  launch(guarded(access(Write, 0, 100)));
  cl_mem First = Bound.Buffer;
  launch(access(Read, 900, 1000));
  EXPECT_EQ(Bound.Buffer, First);
  EXPECT_EQ(moved(Upload), 0U);
  fetchAll();
  EXPECT_EQ(Present.Undefined, RangeSet(bytes(100, 1000)));
}

TEST_F(MirrorsTest, TheHostCanRedoALaunchOnlyIfItHasTheOldValues) {
  EXPECT_TRUE(Data.canRedo(bind(access(Read | Write, 0, 100))));
  fill(0, 100, 'd');
  EXPECT_FALSE(Data.canRedo(bind(access(Read | Write, 0, 100))));
}

TEST_F(MirrorsTest, ASnapshotRestoresResultsThatTheHostNeverHad) {
  fill(0, 15, 'd');
  updateAndUndo();
  EXPECT_EQ(onHost(0, 100), std::string(15, 'd') + std::string(85, 'h'));
}

/// The device has room for two arrays of 1,000 bytes.
struct SmallDeviceTest : MemoryTest {
  SmallDeviceTest() : MemoryTest(/*AlwaysCopy=*/true, /*Limit=*/2500) {}
};

TEST_F(SmallDeviceTest, EvictsTheLeastRecentlyUsedAndKeepsItsResults) {
  fill(0, 1000, 'a');
  fill(Page, Page + 1000, 'b');
  launch(access(Read, 0, 1000));
  launch(access(Read, 2 * Page, 2 * Page + 1000));
  EXPECT_EQ(onHost(Page, Page + 1000), std::string(1000, 'b'));
  EXPECT_EQ(Data.sureResultsIn(Range::everything()), RangeSet(bytes(0, 1000)));
}

TEST_F(SmallDeviceTest, HoldsPartOfASectionThatIsTooLarge) {
  Present.enter({KFE_DATA_ENTER, KFE_IN, "a", "f.c", 1}, Base, bytes(0, 3000));
  EXPECT_FALSE(Data.fits({plan(access(Read, 0, 3000)), {0, 3000}}));
  EXPECT_TRUE(Data.fits({plan(access(Read, 0, 3000)), {0, 1500}}));
  fill(0, 1500, 'a');
  fill(1500, 3000, 'b');
  fetchAll();
  EXPECT_EQ(onHost(0, 3000), std::string(1500, 'a') + std::string(1500, 'b'));
}

struct ViewsTest : MemoryTest {
  ViewsTest() : MemoryTest(/*AlwaysCopy=*/false) {}
  void SetUp() override {
    if (!Target.sharesMemory())
      GTEST_SKIP() << "the device has its own memory";
  }
};

TEST_F(ViewsTest, WorkInTheHostsMemory) {
  fill(1001, 1003, 'd');
  fetchAll();
  EXPECT_EQ(onHost(1000, 1004), "hddh");
  EXPECT_EQ(moved(Upload) + moved(Download), 0U);
  EXPECT_FALSE(Data.hasCopies());
}

TEST_F(ViewsTest, OverlappingLaunchesEndUpSharingOne) {
  launch(access(Read, 0, 2 * Page));
  launch(access(Read, Page, 3 * Page));
  cl_mem Grown = Bound.Buffer;
  launch(access(Read, 0, 100));
  EXPECT_EQ(Bound.Buffer, Grown);
  EXPECT_EQ(Bound.Offset, 0);
}

TEST_F(ViewsTest, TheHostWaitsOnlyIfItWouldRace) {
  fill(0, 100, 'd');
  launch(access(Read, Page, Page + 100));
  Data.touch(bytes(100, 200), KFE_TOUCH_WRITE);
  Data.touch(bytes(Page, Page + 1), KFE_TOUCH_READ);
  EXPECT_TRUE(Data.hasResults());
  Data.touch(bytes(Page, Page + 1), KFE_TOUCH_WRITE);
  EXPECT_TRUE(Target.idle());
  fill(0, 100, 'e');
  Data.touch(bytes(0, 1), KFE_TOUCH_READ);
  EXPECT_TRUE(Target.idle());
}

TEST_F(ViewsTest, ASnapshotWaitsForEarlierLaunches) {
  fill(0, 15, 'd');
  updateAndUndo();
  EXPECT_EQ(onHost(0, 100), std::string(15, 'd') + std::string(85, 'h'));
}

} // namespace
