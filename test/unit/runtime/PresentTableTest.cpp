#include "runtime/memory/StaleWrites.h"
#include "runtime/support/Errors.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

class PresentTableTest : public testing::Test {
protected:
  Range bytes(uint64_t Begin, uint64_t End) const {
    return Range::at(Array + Begin, End - Begin);
  }
  bool enter(Range Section, kfe_direction Direction = KFE_IN) {
    return Present.enter({KFE_DATA_ENTER, Direction, "a", "f.c", 3},
                         bytes(0, 0).Begin, Section);
  }
  Range exit(Range Section) {
    return Present.exit({KFE_DATA_EXIT, KFE_OUT, "a", "f.c", 9}, Section);
  }

  char Array[256] = {};
  PresentTable Present;
};

TEST_F(PresentTableTest, CountsSectionsWithinAnEntry) {
  EXPECT_TRUE(enter(bytes(0, 100)));
  EXPECT_FALSE(enter(bytes(10, 20)));
  EXPECT_EQ(kfe_stay_count, 1U);
  EXPECT_TRUE(exit(bytes(0, 100)).empty());
  EXPECT_EQ(exit(bytes(10, 20)), bytes(0, 100));
  Present.release(bytes(0, 100));
  EXPECT_TRUE(Present.ranges().empty());
  EXPECT_EQ(kfe_stay_count, 0U);
  EXPECT_TRUE(exit(bytes(0, 100)).empty());
}

TEST_F(PresentTableTest, RejectsAPartialOverlap) {
  enter(bytes(50, 100));
  EXPECT_THROW(enter(bytes(40, 60)), FatalError);
  EXPECT_THROW(enter(bytes(0, 200)), FatalError);
  EXPECT_THROW(exit(bytes(90, 110)), FatalError);
  EXPECT_EQ(Present.ranges(), RangeSet(bytes(50, 100)));
}

TEST_F(PresentTableTest, KeepsAdjacentSectionsApart) {
  enter(bytes(0, 100));
  EXPECT_TRUE(enter(bytes(100, 200)));
  EXPECT_EQ(Present.at(bytes(99, 100).Begin).Bytes, bytes(0, 100));
  EXPECT_EQ(Present.at(bytes(100, 101).Begin).Bytes, bytes(100, 200));
  Present.release(bytes(100, 200));
  EXPECT_EQ(Present.ranges(), RangeSet(bytes(0, 100)));
  EXPECT_EQ(Present.findIn(bytes(0, 0)), bytes(0, 100));
}

TEST_F(PresentTableTest, FindsTheEntriesOfAFreedBlock) {
  enter(bytes(50, 100));
  EXPECT_EQ(Present.findIn(bytes(0, 256)), bytes(50, 100));
  EXPECT_FALSE(Present.findIn(bytes(0, 50)));
  EXPECT_FALSE(Present.findIn(bytes(100, 256)));
  // A block of unknown size is matched by the array's base.
  EXPECT_EQ(Present.findIn(bytes(0, 0)), bytes(50, 100));
  EXPECT_FALSE(Present.findIn(bytes(50, 50)));
}

TEST_F(PresentTableTest, OutSectionsAreUndefinedUntilResultsComeBack) {
  enter(bytes(0, 10), KFE_INOUT);
  enter(bytes(0, 5), KFE_OUT);
  enter(bytes(10, 20), KFE_OUT);
  enter(bytes(20, 30), KFE_SCRATCH);
  EXPECT_EQ(Present.Undefined, RangeSet(bytes(10, 30)));
  Present.noteWriteBack(bytes(10, 15));
  Present.release(bytes(20, 30));
  EXPECT_EQ(Present.Undefined, RangeSet(bytes(15, 20)));
}

TEST_F(PresentTableTest, CoverageFindsGapsButNotPadding) {
  WriteCoverage &Coverage = Present.Coverage;
  enter(bytes(0, 200), KFE_OUT);
  Coverage.track(bytes(0, 200));
  Coverage.markWritten(RangeSet(bytes(0, 61)) | bytes(64, 130), /*Width=*/4);
  EXPECT_FALSE(Coverage.firstGapIn(bytes(0, 130)));
  EXPECT_EQ(Coverage.firstGapIn(bytes(0, 256)), bytes(130, 200).Begin);
  Present.release(bytes(0, 200));
  EXPECT_FALSE(Coverage.firstGapIn(bytes(0, 256)));
}

/// Bytes 8 to 100 are present, and the host has not changed them.
class StaleWritesTest : public PresentTableTest {
protected:
  StaleWritesTest() {
    enter(bytes(8, 100));
    Stale.accept(bytes(8, 100));
  }

  static Settings checking() {
    Settings S;
    S.Check = true;
    return S;
  }

  std::string complaint(Range Used = Range::everything()) try {
    Stale.verify(Used, "f.c:7", "it is lost");
    return "";
  } catch (const FatalError &Error) {
    return Error.what();
  }

  StaleWrites Stale{Present, checking()};
};

TEST_F(StaleWritesTest, NamesTheFirstChangedByte) {
  Array[28] = Array[40] = 1;
  EXPECT_EQ(complaint(),
            "f.c:7: the host wrote to 'a' (at byte 28) inside the data region "
            "from f.c:3, and it is lost; add '#pragma kfe update "
            "device(a[start:count])' after the write");
}

TEST_F(StaleWritesTest, LooksOnlyAtPresentBytesThatAreUsed) {
  Array[7] = Array[100] = 1;
  EXPECT_EQ(complaint(), "");
  Array[50] = 1;
  EXPECT_EQ(complaint(bytes(0, 50)), "");
  EXPECT_NE(complaint(bytes(0, 51)), "");
}

TEST_F(StaleWritesTest, AcceptsUpdatesAndResults) {
  Array[10] = Array[20] = 1;
  Stale.accept(bytes(10, 11));
  EXPECT_NE(complaint(), "");
  Present.noteWriteBack(bytes(20, 21));
  EXPECT_EQ(complaint(), "");
}

TEST_F(StaleWritesTest, AnExpectedWriteIsAcceptedOnce) {
  Stale.expect(bytes(10, 20));
  Array[10] = 1;
  EXPECT_EQ(complaint(), "");
  Array[10] = 2;
  EXPECT_NE(complaint(), "");
}

TEST_F(StaleWritesTest, PoisonShowsAWriteOfTheOldValue) {
  StaleWrites::poison(bytes(10, 20));
  Stale.accept(bytes(10, 20));
  EXPECT_EQ(complaint(), "");
  Array[10] = 0;
  EXPECT_NE(complaint(), "");
}

} // namespace
