#include "ParsedFunction.h"
#include "pass/schedule/Catalogue.h"
#include "pass/schedule/cpu/CPUPlan.h"
#include "pass/schedule/gpu/GPUPlan.h"
#include "pass/schedule/plan/Rules.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/FormatVariadic.h"
#include <gtest/gtest.h>

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;
using namespace kfe::test;

namespace {

std::string iteration(StringRef Indices, StringRef Body) {
  return formatv(R"(
    define internal void @f({0}, ptr addrspace(1) "kfe.array"="0" %a,
        ptr addrspace(1) "kfe.array"="1" %b, ptr addrspace(1) "kfe.array"="2" %c,
        i64 "kfe.scalar"="0" %n) "kfe.iteration"="f" {{
    entry:
      {1}
      ret void
    })",
                 Indices, Body);
}

constexpr StringLiteral OneLevel = R"(i64 "kfe.index"="0" %i)";
constexpr StringLiteral TwoLevels =
    R"(i64 "kfe.index"="0" %i, i64 "kfe.index"="1" %j)";

/// c[i * n + j] is the sum of a[i * n + k] * b[k * n + j].
std::string product() {
  return iteration(TwoLevels, R"(
      %row = mul nsw i64 %i, %n
      br label %loop
    loop:
      %k = phi i64 [ 0, %entry ], [ %next, %loop ]
      %sum = phi float [ 0.0, %entry ], [ %added, %loop ]
      %ik = add nsw i64 %row, %k
      %kn = mul nsw i64 %k, %n
      %kj = add nsw i64 %kn, %j
      %a.at = getelementptr float, ptr addrspace(1) %a, i64 %ik
      %b.at = getelementptr float, ptr addrspace(1) %b, i64 %kj
      %left = load float, ptr addrspace(1) %a.at
      %right = load float, ptr addrspace(1) %b.at
      %term = fmul float %left, %right
      %added = fadd float %sum, %term
      %next = add nsw i64 %k, 1
      %more = icmp slt i64 %next, %n
      br i1 %more, label %loop, label %done
    done:
      %ij = add nsw i64 %row, %j
      %c.at = getelementptr float, ptr addrspace(1) %c, i64 %ij
      store float %added, ptr addrspace(1) %c.at)");
}

/// b[place] = a[place] * 2, where \p Place defines `%place`.
std::string doubling(StringRef Indices, StringRef Place,
                     StringRef Type = "float") {
  return iteration(Indices, formatv(R"({0}
      %a.at = getelementptr {1}, ptr addrspace(1) %a, i64 %place
      %b.at = getelementptr {1}, ptr addrspace(1) %b, i64 %place
      %old = load {1}, ptr addrspace(1) %a.at
      %new = fmul {1} %old, 2.0
      store {1} %new, ptr addrspace(1) %b.at)",
                                    Place, Type)
                                .str());
}

constexpr StringLiteral Consecutive = "%place = add i64 %i, 0";
constexpr StringLiteral ColumnMajor =
    "%column = mul nsw i64 %j, %n\n%place = add nsw i64 %column, %i";

/// An iteration function, ready to be planned.
struct Subject : ParsedFunction {
  Subject(const std::string &Text, const Target &Device, StringRef Without = "")
      : ParsedFunction(Text), Asked{.Disabled = {Without}, .Printed = {}},
        Recipes(function(), {Device, passes(), Asked}) {}

  Switches Asked;
  Transformer Recipes;
};

CPUPlan planCPU(const std::string &Text, const Target &Device = CPUTarget,
                StringRef Without = "") {
  Subject Loop(Text, Device, Without);
  return planTunedCPU(Loop.Recipes).value();
}

KernelPlan planGPU(const std::string &Text, const Target &Device = GPUTarget) {
  Subject Loop(Text, Device);
  return planTunedGPU(Loop.Recipes)
      .value_or(planPlainGPU(Loop.Recipes.start()))
      .Kernels.front();
}

TEST(Plan, PutsLanesAlongContiguousAccesses) {
  EXPECT_EQ(planCPU(product()).Cover.ColumnLevel, 1U);
  EXPECT_EQ(planGPU(product()).Levels.front(), 1U);
  EXPECT_EQ(planCPU(doubling(TwoLevels, ColumnMajor)).Cover.ColumnLevel, 0U);
  EXPECT_EQ(planGPU(doubling(TwoLevels, ColumnMajor)).Levels.front(), 0U);
}

TEST(Plan, FillsTwoRegistersWithLanes) {
  auto Lanes = [](StringRef Type, unsigned Bits) {
    Target Device = CPUTarget;
    Device.VectorBits = Bits;
    Tiling Cover = planCPU(doubling(OneLevel, Consecutive, Type), Device).Cover;
    return Cover.Tiles.front().Columns;
  };
  EXPECT_EQ(Lanes("float", 128), 8U);
  EXPECT_EQ(Lanes("float", 256), 16U);
  EXPECT_EQ(Lanes("double", 256), 8U);
  EXPECT_EQ(Lanes("double", 512), 16U);
  EXPECT_EQ(Lanes("float", 512), MaxLanes);
}

TEST(Plan, SizesAContractionForTheRegistersAndTheCache) {
  Tiling Usual = planCPU(product()).Cover;
  EXPECT_EQ(Usual.Tiles.front().Rows, 6U);
  EXPECT_EQ(Usual.Depth, 256U);

  Target Bigger = CPUTarget;
  Bigger.VectorRegisters *= 2;
  Bigger.CacheBytes *= 4;
  Tiling Cover = planCPU(product(), Bigger).Cover;
  EXPECT_EQ(Cover.Tiles.front().Rows, 12U);
  EXPECT_EQ(Cover.Depth, 1024U);
}

TEST(Plan, SizesBlocksForTheWorkGroup) {
  EXPECT_EQ(planGPU(product()).Kind, KernelPlan::Blocks);
  EXPECT_EQ(planGPU(product()).Side, 16U);
  Target Small = GPUTarget;
  Small.GroupSize = 64;
  EXPECT_EQ(planGPU(product(), Small).Side, 8U);
  Small.LocalBytes = 0;
  EXPECT_EQ(planGPU(product(), Small).Kind, KernelPlan::Items);
}

TEST(Plan, AssumesDisjointArraysOnlyWhereThatGains) {
  EXPECT_TRUE(planCPU(product()).Traits.Flags & KFE_VARIANT_DISJOINT);
  EXPECT_FALSE(planCPU(doubling(OneLevel, Consecutive)).Traits.Flags &
               KFE_VARIANT_DISJOINT);
}

TEST(Plan, LeavesTheIterationAlone) {
  Subject Loop(product(), CPUTarget);
  auto Hash = [&] {
    return StructuralHash(Loop.function(), /*DetailedHash=*/true);
  };
  const auto Before = Hash();
  ASSERT_TRUE(planTunedCPU(Loop.Recipes));
  EXPECT_EQ(Hash(), Before);
}

TEST(Plan, IsAValueThatAnotherCopyCanFollow) {
  Subject Other(product(), CPUTarget);
  for (const Tile &Each : planCPU(product()).Cover.Tiles)
    EXPECT_TRUE(Other.Recipes.start().then(Each.Steps))
        << toPipeline(Each.Steps);
}

TEST(Plan, DoesWithoutAnyOneTransformation) {
  for (const CatalogueEntry &Entry : catalogue()) {
    SCOPED_TRACE(Entry.Kind.Name.str());
    Subject Loop(product(), CPUTarget, Entry.Kind.Name);
    CPUPlan Plan =
        planTunedCPU(Loop.Recipes).value_or(planPlainCPU(Loop.Recipes.start()));
    for (const Tile &Each : Plan.Cover.Tiles)
      EXPECT_FALSE(Loop.Recipes.follow(Each.Steps).uses(Entry.Kind));
    EXPECT_EQ(Plan.Cover.Tiles.back().Rows * Plan.Cover.Tiles.back().Columns,
              1U);
  }
}

TEST(Plan, FallsBackToTheNextRule) {
  Tiling Cover = planCPU(product(), CPUTarget, rule::RegisterTiles).Cover;
  EXPECT_FALSE(Cover.RowLevel);
  EXPECT_EQ(Cover.Tiles.front().Columns, 64U);
}

TEST(Step, ReadsBackAsItPrints) {
  for (const Step &Given : {UnrollAndJam(1, 6, 16), BlockInnerLoop(64),
                            BlockInnerLoop(64, 2), ShareLoads()}) {
    std::string Text = toPipeline(Given);
    StringRef Arguments = StringRef(Text).split('<').second.rtrim('>');
    EXPECT_TRUE(cantFail(Given.Kind->parse(Arguments)) == Given) << Text;
  }
  EXPECT_EQ(toPipeline({Normalise(1), BlockInnerLoop(64)}),
            "kfe-normalise<disjoint=1>,kfe-block-inner-loop<depth=64>");
}

} // namespace
