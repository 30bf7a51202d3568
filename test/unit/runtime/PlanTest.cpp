#include "runtime/plan/Layout.h"
#include "runtime/support/Errors.h"
#include "test/unit/runtime/Accesses.h"
#include <gtest/gtest.h>

using namespace kfe::runtime;

namespace {

class PlanTest : public testing::Test {
protected:
  Plan plan(std::vector<kfe_access> Given) {
    Accesses = std::move(Given);
    Loop.levels = 1;
    Loop.arrays = Arrays;
    Loop.array_count = 2;
    Loop.access_count = Accesses.size();
    struct kfe_launch Launch = {};
    Launch.counts[0] = 100;
    Launch.accesses = Accesses.data();
    return makePlan(Loop, Launch, 1000, [&] {
      ++Inspections;
      auto Result = std::make_shared<Inspection>();
      Result->Bounds.assign(Accesses.size(), Inspected);
      return Result;
    });
  }

  std::string refusal(std::vector<kfe_access> Given) try {
    plan(std::move(Given));
    return "";
  } catch (const Refusal &Why) {
    return Why.what();
  }

  void addInspector(kfe_range Finds) {
    Inspected = Finds;
    Loop.inspect = [](const struct kfe_launch *, kfe_range *, kfe_spans *,
                      uint64_t, uint64_t) {};
  }

  const kfe_array Arrays[2] = {{"a", 0}, {"b", 0}};
  const std::vector<kfe_axis> Dense = {{4, 100}};
  kfe_loop Loop = {};
  std::vector<kfe_access> Accesses;
  kfe_range Inspected = {};
  int Inspections = 0;
};

TEST_F(PlanTest, NamesTheClauseForAnUnknownExtent) {
  EXPECT_EQ(refusal({{1, Write, 4, 0, 0, 0, nullptr, 0}}),
            "the extent of 'b' is unknown; state it with the clause "
            "'inout(b[0:count])'");
}

TEST_F(PlanTest, InspectsOnlyWhenAGuardedRangeIsInTheWay) {
  addInspector({Start + 400, Start + 796});
  kfe_access Left = guarded(affine(1, Read, 396, Dense));
  EXPECT_EQ(refusal({affine(0, Write, 4000, Dense), Left}), "");
  EXPECT_EQ(Inspections, 0);
  EXPECT_EQ(refusal({affine(0, Write, 0, Dense), Left}), "");
  EXPECT_EQ(Inspections, 1);
}

TEST_F(PlanTest, TrustsOneArrayUnlessTheConflictIsProven) {
  kfe_access Store = affine(0, Write, 0, Dense);
  EXPECT_NE(refusal({Store, affine(0, Read, 4, Dense)}), "");
  EXPECT_EQ(refusal({Store, guarded(affine(0, Read, 4, Dense))}), "");
  EXPECT_NE(refusal({Store, guarded(affine(1, Read, 4, Dense))}), "");
  EXPECT_NE(refusal({affine(0, Write, 0, {{0, 100}})}), "");
  EXPECT_EQ(refusal({affine(0, Write | KFE_ACCESS_SHARED, 0, {{0, 100}})}), "");
}

TEST_F(PlanTest, AHoistedReadMustNotBeWritten) {
  kfe_access Hoisted = affine(1, Read | KFE_ACCESS_ON_HOST, 12, {{0, 100}});
  EXPECT_NE(refusal({affine(0, Write, 0, Dense), Hoisted}), "");
  EXPECT_EQ(refusal({affine(0, Write, 0, {{8, 100}}), Hoisted}), "");
}

TEST_F(PlanTest, FieldsThatFillAStructNeedNoUpload) {
  kfe_access Real = affine(0, Write, 0, {{8, 100}});
  const RangeSet All = Range{Start, Start + 800};
  Traffic Both(plan({Real, affine(0, Write, 4, {{8, 100}})}), {0, 100});
  EXPECT_EQ(Both.SurelyWritten, All);
  EXPECT_TRUE(Both.Needed.empty());
  Traffic One(plan({Real}), {0, 100});
  EXPECT_TRUE(One.SurelyWritten.empty());
  EXPECT_EQ(One.Needed, RangeSet(Range{Start, Start + 796}));
}

TEST_F(PlanTest, DoesNotTrustAnOpenMPLoop) {
  kfe_access Store = affine(0, Write, 0, Dense);
  kfe_access Gather = Store;
  Gather.flags = Read | KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE;
  EXPECT_TRUE(plan({Store, Gather}).Unproven.empty());
  Loop.flags = KFE_LOOP_NEEDS_PROOF;
  EXPECT_TRUE(plan({Store}).Unproven.empty());
  EXPECT_EQ(plan({Store, Gather}).Unproven, (std::set<size_t>{0, 1}));
}

TEST_F(PlanTest, ALoopIsRepeatableUnlessItReadsWhatItWrites) {
  kfe_access Store = affine(0, Write, 0, Dense);
  EXPECT_TRUE(isRepeatable(plan({Store, affine(1, Read, 400, Dense)})));
  EXPECT_FALSE(isRepeatable(plan({Store, affine(1, Read, 0, Dense)})));
}

TEST_F(PlanTest, AnOutClauseDoesNotHideAnotherArraysRead) {
  kfe_access Clause = affine(0, KFE_ACCESS_OVERWRITES, 0, Dense);
  kfe_access Store = guarded(affine(0, Write, 0, Dense));
  EXPECT_TRUE(Traffic(plan({Clause, Store}), {0, 100}).Needed.empty());
  Plan InPlace = plan({Clause, Store, affine(1, Read, 0, Dense)});
  EXPECT_EQ(Traffic(InPlace, {0, 100}).Needed.bytes(), 400U);
  EXPECT_FALSE(Layout(InPlace, {0, 100}).Disjoint);
}

} // namespace
