// The GPU shape. Each level has a dimension of the NDRange, and work-items
// stride over it. Dimension 0 gets the level whose accesses coalesce best.

#include "pass/ir/Iteration.h"
#include "pass/schedule/Atomics.h"
#include "pass/schedule/Cost.h"
#include "pass/schedule/GroupLoops.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/LocalTiles.h"
#include "pass/schedule/Planner.h"
#include "pass/schedule/Prepare.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Shapes.h"
#include "pass/schedule/Tile.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr int64_t LocalBinBytes = 8192;
constexpr double MaxStencilLoadShare = 0.8;

namespace {

/// The levels, with the one that neighbouring work-items should run first.
struct Coalescing {
  SmallVector<unsigned, KFE_MAX_LEVELS> Levels;
  double MemoryCost = 0;
};

struct Walk {
  Value *Begin, *End, *Step;
};

} // namespace

/// \p Normal is \p Iteration in normal form, or null.
static Coalescing coalesce(Function &Iteration, Function *Normal,
                           Optimiser &Passes) {
  Coalescing Best{to_vector(reverse(seq(levelCount(Iteration))))};
  if (!Normal)
    return Best;
  SmallVector<double> Costs;
  for (unsigned Level : Best.Levels)
    Costs.push_back(estimateCost(LaneShapes(*Normal, Level), Passes).Memory);
  auto *Cheapest = Best.Levels.begin() + (min_element(Costs) - Costs.begin());
  std::rotate(Best.Levels.begin(), Cheapest, Cheapest + 1);
  Best.MemoryCost = *min_element(Costs);
  return Best;
}

/// Nests one loop for each level, in the levels' order.
static void nest(Emitter &B, ArrayRef<Walk> Walks,
                 function_ref<void(const Values &)> Body, Values Indices = {}) {
  if (Walks.empty())
    return Body(Indices);
  Indices.emplace_back();
  auto [Begin, End, Step] = Walks.front();
  B.loop(Begin, End, Step, "index", [&](Value *Index) {
    Indices.back() = Index;
    nest(B, Walks.drop_front(), Body, Indices);
  });
}

/// Each level's walk for work-items, or for groups, \p Tile iterations a step.
static SmallVector<Walk> gridWalks(KernelBuilder &B, StringRef Id,
                                   StringRef Size,
                                   ArrayRef<uint64_t> Tile = {1, 1, 1}) {
  SmallVector<Walk> Walks(levelCount(B.iteration()));
  for (auto [Dimension, Level] : enumerate(B.record().LevelOfDimension)) {
    if (Level < 0)
      continue;
    Value *Own = B.multiply(B.query(Id, Dimension), Tile[Level]);
    Value *Begin = B.add(Own, B.begin(Level)), *End = B.end(Level);
    Walks[Level] = {Begin, End,
                    B.multiply(B.query(Size, Dimension), Tile[Level])};
  }
  return Walks;
}

static std::string finishVariant(KernelBuilder &B, const Twine &What) {
  std::string Summary = ("GPU shape: " + What).str();
  KernelRecord Record = B.record();
  B.finish(Summary);
  buildFoldKernel(B.iteration(), Record);
  return Summary;
}

/// \p Bins, if any, are accumulated in local memory first.
static std::string buildItemsVariant(Function &Iteration, KernelRecord Record,
                                     ArrayRef<unsigned> Levels,
                                     ArrayRef<Argument *> Bins) {
  copy(Levels, Record.LevelOfDimension.begin());
  KernelBuilder B(Iteration, Record);
  startCopies(B);
  TileCaller Tile(B, Iteration);
  withLocalBins(B, Bins, [&] {
    nest(B, gridWalks(B, "global_id", "global_size"),
         [&](const Values &Indices) { Tile.call(Indices); });
  });
  storeGroupState(B, Tile.total());
  return finishVariant(
      B, formatv("work-items coalesced along level {0}{1}", Levels.front(),
                 Bins.empty() ? "" : ", histograms in local memory"));
}

/// A group runs a block at a time. It runs the plain iteration if the block is
/// not whole, or if the device did not allow the group's proper size.
static std::string buildTiledVariant(Function &Iteration, KernelRecord Record,
                                     ArrayRef<unsigned> Levels,
                                     const LocalTiles &Tiles) {
  copy(Levels, Record.LevelOfDimension.begin());
  SmallVector<uint64_t> Block{1, 1, 1};
  Record.Group = {1, 1, 1};
  for (auto [Dimension, Level] : enumerate(Levels.take_front(2))) {
    Record.Group[Dimension] = Tiles.Side;
    Record.Tile[Level] = Tiles.Copies;
    Block[Level] = Tiles.Side * Tiles.Copies;
  }
  KernelBuilder B(Iteration, Record);
  TileCaller Tiled(B, *Tiles.Tile), Plain(B, Iteration);
  nest(B, gridWalks(B, "group_id", "num_groups", Block),
       [&](const Values &Corner) {
         SmallVector<Walk> Within(Levels.size());
         Values Own(Levels.size());
         Value *IsWhole = B.getTrue();
         for (auto [Dimension, Level] : enumerate(Levels)) {
           Value *Size = B.query("local_size", Dimension);
           Value *End = B.add(Corner[Level], Block[Level]);
           Own[Level] = B.add(B.query("local_id", Dimension), Corner[Level]);
           Within[Level] = {Own[Level], B.min(End, B.end(Level)), Size};
           IsWhole =
               B.CreateAnd(B.CreateICmpEQ(End, Within[Level].End), IsWhole);
           IsWhole = B.CreateAnd(
               B.CreateICmpEQ(Size, B.getInt64(Record.Group[Dimension])),
               IsWhole);
         }
         B.ifThen(
             IsWhole, [&] { Tiled.call(Own); },
             [&] {
               nest(B, Within, [&](const Values &At) { Plain.call(At); });
             });
       });
  return finishVariant(B, Tiles.Copies == 1
                              ? "operands in local memory"
                              : "operands in local memory, register tiles");
}

/// A work-item runs a few rows of one column, which share their loads. Beside a
/// boundary it runs them one by one.
static std::optional<std::string> buildStencilVariant(Function &F,
                                                      KernelRecord Record,
                                                      ArrayRef<unsigned> Levels,
                                                      Optimiser &Passes) {
  if (Levels.size() == 1 || !F.getReturnType()->isVoidTy() ||
      hasSectionReduction(F))
    return std::nullopt;
  const unsigned RowLevel = Levels[1];
  std::optional<Interior> Inside = peelBoundaries(F, RowLevel, Passes);
  Function *Body = unrollShortLoops(Inside ? *Inside->Body : F, Passes);
  Function *Jammed = jamStencil(LaneShapes(*Body, RowLevel), IsaPred<LoadInst>,
                                MaxStencilLoadShare, Passes);
  if (!Jammed)
    return std::nullopt;

  copy(Levels, Record.LevelOfDimension.begin());
  SmallVector<uint64_t> Tile{1, 1, 1};
  Record.Tile[RowLevel] = Tile[RowLevel] = StencilRows;
  KernelBuilder B(F, Record);
  TileCaller Tiled(B, *Jammed), Plain(B, F);
  nest(B, gridWalks(B, "global_id", "global_size", Tile), [&](Values At) {
    Value *Row = At[RowLevel];
    Value *End = B.min(B.add(Row, StencilRows), B.end(RowLevel));
    Value *IsWhole = B.CreateICmpEQ(End, B.add(Row, StencilRows));
    Values Box;
    if (Inside) {
      append_range(Box, concat<Value *>(At, At));
      Box[At.size() + RowLevel] = B.CreateSub(End, B.getInt64(1));
      IsWhole = B.CreateAnd(IsWhole, Tiled.evaluate(*Inside->Test, At, Box));
    }
    B.ifThen(
        IsWhole, [&] { Tiled.call(At, Box); },
        [&] {
          B.loop(Row, End, 1, "row", [&](Value *Next) {
            At[RowLevel] = Next;
            Plain.call(At);
          });
          B.keepRolled();
        });
  });
  return finishVariant(
      B, formatv("{0} rows of level {1} in registers", StencilRows, RowLevel));
}

static std::string buildSharingVariant(Function &Sharing, KernelRecord Record) {
  for (unsigned Level : seq(levelCount(Sharing)))
    Record.LevelOfDimension[Level + 1] = Level;
  Record.Group = {MaxSharingItems, 1, 1};
  KernelBuilder B(Sharing, Record);
  TileCaller Tile(B, Sharing);
  nest(B, gridWalks(B, "group_id", "num_groups"),
       [&](const Values &Indices) { Tile.call(Indices); });
  storeCommonState(B, Tile.total());
  return finishVariant(B, "inner loops shared by a work-group");
}

std::string kfe::schedule::buildPlainGPUVariant(Function &Iteration,
                                                const KernelRecord &Record,
                                                Optimiser &Passes) {
  Function *Normal =
      levelCount(Iteration) > 1 ? prepare(Iteration, false, Passes) : nullptr;
  return buildItemsVariant(Iteration, Record,
                           coalesce(Iteration, Normal, Passes).Levels, {});
}

std::optional<std::string>
kfe::schedule::buildTunedGPUVariant(Function &Iteration, KernelRecord Record,
                                    Optimiser &Passes) {
  bool Disjoint = gainsFromDisjointArrays(Iteration, Passes);
  Function *F = Disjoint || levelCount(Iteration) > 1
                    ? prepare(Iteration, Disjoint, Passes)
                    : nullptr;
  if (!F)
    return std::nullopt;
  Coalescing Across = coalesce(*F, F, Passes);
  ArrayRef<unsigned> Levels = Across.Levels;
  if (!Disjoint)
    return buildStencilVariant(*F, Record, Levels, Passes);
  Record.VariantFlags |= KFE_VARIANT_DISJOINT;

  SmallVector<Argument *> Bins = parametersIn(Role::Array, *F);
  erase_if(Bins, [](Argument *Array) { return !accumulationOf(*Array); });
  if (!Bins.empty()) {
    Record.MaxCopyBytes = LocalBinBytes / PowerOf2Ceil(Bins.size());
    Record.VariantFlags |= KFE_VARIANT_LONG_CHUNKS;
    return buildItemsVariant(*F, Record, Levels, Bins);
  }
  if (hasSectionReduction(*F))
    return std::nullopt;
  if (Levels.size() < KFE_MAX_LEVELS)
    if (Function *Sharing = shareInnerLoops(*F, Across.MemoryCost, Passes))
      return buildSharingVariant(*Sharing, Record);
  if (auto Tiles = stageInLocalMemory(*F, Levels.take_front(2), Passes))
    return buildTiledVariant(*F, Record, Levels, *Tiles);
  return buildStencilVariant(*F, Record, Levels, Passes);
}
