// Each level has a dimension of the NDRange, and work-items or groups stride
// over it.

#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/emit/GroupState.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/emit/Sections.h"
#include "pass/schedule/gpu/GPUPlan.h"
#include "pass/schedule/gpu/Transformations.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {
struct Walk {
  Value *Begin, *End, *Stride;
};
} // namespace

/// Nests one loop for each level, in the levels' order.
static void nest(KernelBuilder &B, ArrayRef<Walk> Walks,
                 function_ref<void(const Values &)> Run, Values Indices = {}) {
  if (Walks.empty())
    return Run(Indices);
  Indices.emplace_back();
  auto Counted = [&](Value *V) {
    return B.record().MaxReach ? B.CreateTrunc(V, B.getInt32Ty()) : V;
  };
  const Walk &Own = Walks.front();
  Value *Begin = Counted(Own.Begin), *End = Counted(Own.End);
  B.loop(Begin, End, Counted(Own.Stride), "index", [&](Value *Index) {
    Indices.back() = B.CreateZExt(Index, B.getInt64Ty(), "", /*IsNonNeg=*/true);
    nest(B, Walks.drop_front(), Run, Indices);
  });
}

/// Each level's walk for work-items, or for groups, \p Block iterations a step.
static SmallVector<Walk> gridWalks(KernelBuilder &B, StringRef Id,
                                   StringRef Size,
                                   ArrayRef<uint64_t> Block = {1, 1, 1}) {
  SmallVector<Walk> Walks(levelCount(B.iteration()));
  for (auto [Dimension, Level] : enumerate(B.record().LevelOfDimension)) {
    if (Level < 0)
      continue;
    Value *Own = B.multiply(B.query(Id, Dimension), Block[Level]);
    Value *Begin = B.add(Own, B.begin(Level)), *End = B.end(Level);
    Walks[Level] = {Begin, End,
                    B.multiply(B.query(Size, Dimension), Block[Level])};
  }
  return Walks;
}

static void runItems(KernelBuilder &B, const KernelPlan &Plan) {
  SmallVector<Argument *> Bins = parametersIn(Role::Array, B.iteration());
  erase_if(Bins, [&](Argument *Array) {
    return Plan.Kind != KernelPlan::LocalBins || !accumulationOf(*Array);
  });
  startCopies(B);
  TileCaller Single(B, B.iteration());
  withLocalBins(B, Bins, [&] {
    nest(B, gridWalks(B, "global_id", "global_size"),
         [&](const Values &Indices) { Single.call(Indices); });
  });
  storeGroupState(B, Single.total());
}

/// The work-items of a group go round together, along dimension 0.
static void runMerged(KernelBuilder &B, const KernelPlan &Plan) {
  const unsigned Level = Plan.Levels[0];
  B.record().Group = {B.target().GroupSize, 1, 1};
  B.record().HasGroupMemory = true;
  startCopies(B);
  TileCaller Single(B, B.iteration());
  SmallVector<Walk> Walks = gridWalks(B, "global_id", "global_size");
  Value *Item = B.query("local_id", 0);
  Walks[Level].Begin = B.CreateSub(Walks[Level].Begin, Item);
  nest(B, Walks, [&](Values At) {
    At[Level] = B.add(At[Level], Item);
    Single.call(At, B.CreateICmpSLT(At[Level], B.end(Level)));
  });
  storeGroupState(B, Single.total());
}

/// Beside a boundary, the rows run one by one.
static void runRows(KernelBuilder &B, const KernelPlan &Plan,
                    const Body &Jammed) {
  const unsigned RowLevel = Plan.Levels[1];
  SmallVector<uint64_t> Block{1, 1, 1};
  B.record().Tile[RowLevel] = Block[RowLevel] = Plan.Copies;
  TileCaller Tiled(B, *Jammed.F), Plain(B, B.iteration());
  nest(B, gridWalks(B, "global_id", "global_size", Block), [&](Values At) {
    Value *Row = At[RowLevel];
    Value *End = B.min(B.add(Row, Plan.Copies), B.end(RowLevel));
    Value *IsWhole = B.CreateICmpEQ(End, B.add(Row, Plan.Copies));
    Values Box;
    if (Jammed.InteriorTest) {
      append_range(Box, concat<Value *>(At, At));
      Box[At.size() + RowLevel] = B.CreateSub(End, B.getInt64(1));
      IsWhole =
          B.CreateAnd(IsWhole, Tiled.evaluate(*Jammed.InteriorTest, At, Box));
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
}

/// A group runs single iterations if the block is not whole and interior, or if
/// the device did not allow the group's proper size.
static void runBlocks(KernelBuilder &B, const KernelPlan &Plan,
                      const Body &Staged) {
  ArrayRef<unsigned> Levels = Plan.Levels;
  KernelRecord &Record = B.record();
  SmallVector<uint64_t> Block{1, 1, 1};
  Record.Group = {1, 1, 1};
  for (auto [Dimension, Level] : enumerate(Levels.take_front(2))) {
    Record.Group[Dimension] = Plan.Side;
    Record.Tile[Level] = Plan.Copies;
    Block[Level] = uint64_t(Plan.Side) * Plan.Copies;
  }
  TileCaller Tiled(B, *Staged.F), Plain(B, B.iteration());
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
         Values Box;
         if (Staged.InteriorTest) {
           Box = Corner;
           for (const Walk &Each : Within)
             Box.push_back(B.CreateSub(Each.End, B.getInt64(1)));
           IsWhole = B.CreateAnd(
               IsWhole, Tiled.evaluate(*Staged.InteriorTest, Corner, Box));
         }
         B.ifThen(
             IsWhole, [&] { Tiled.call(Own, Box); },
             [&] {
               nest(B, Within, [&](const Values &At) { Plain.call(At); });
             });
       });
}

/// \p Size is the work-items of a group.
static void runGroups(KernelBuilder &B, unsigned Size) {
  B.record().Group = {Size, 1, 1};
  B.record().HasGroupMemory = true;
  TileCaller Shared(B, B.iteration());
  nest(B, gridWalks(B, "group_id", "num_groups"),
       [&](const Values &Indices) { Shared.call(Indices); });
  storeCommonState(B, Shared.total());
}

static void runTeams(KernelBuilder &B, const Body &Mapped) {
  B.record().MaxGroupSize = threadCapacity(Mapped);
  if (Mapped.ThreadsSlot)
    B.parameter(KFE_PARAM_GROUP_SIZE, *Mapped.ThreadsSlot, "threads");
  runGroups(B, Mapped.Threads);
}

static void buildKernel(const KernelPlan &Plan, Transformer &Recipes,
                        const KernelRecord &Record) {
  const Body &Last = Recipes.follow(Plan.Single).body();
  Function &Single = *Last.F;
  KernelBuilder B(Single, Record);
  B.record().CountLevels = buildLevelCounter(Last.AddedLevels);
  assert(B.isGPU() && "the record is for another shape");
  B.record().MaxIterationsPerUnit = Plan.MaxIterationsPerUnit;
  B.record().FewCopyBytes = Plan.FewCopyBytes;
  // Work-items that share an iteration take dimension 0 for themselves.
  copy(Plan.Levels,
       B.record().LevelOfDimension.begin() + (Plan.Kind >= KernelPlan::Groups));
  switch (Plan.Kind) {
  case KernelPlan::Items:
  case KernelPlan::LocalBins:
    runItems(B, Plan);
    break;
  case KernelPlan::Merged:
    runMerged(B, Plan);
    break;
  case KernelPlan::Rows:
    runRows(B, Plan, Recipes.follow(Plan.Tiled).body());
    break;
  case KernelPlan::Blocks:
    runBlocks(B, Plan, Recipes.follow(Plan.Tiled).body());
    break;
  case KernelPlan::Groups:
    runGroups(B, Plan.Side);
    break;
  case KernelPlan::Teams:
    runTeams(B, Last);
    break;
  }
  B.finish("GPU shape: " + describe(Plan));
  buildFoldKernel(Single, Record);
}

void kfe::schedule::buildKernels(const GPUPlan &Plan, Transformer &Recipes,
                                 const KernelRecord &Record) {
  for (const KernelPlan &Each : Plan.Kernels)
    buildKernel(Each, Recipes, Record);
}
