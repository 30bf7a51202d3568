// The CPU shape. The iteration space is cut into units of one tile's columns by
// one block's rows, numbered with the columns fastest. Each work-item takes
// contiguous chunks of units, and covers each run of them as one rectangle.

#include "pass/ir/Iteration.h"
#include "pass/schedule/Atomics.h"
#include "pass/schedule/Cohorts.h"
#include "pass/schedule/Columns.h"
#include "pass/schedule/Defer.h"
#include "pass/schedule/InnerLanes.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/Levels.h"
#include "pass/schedule/Planner.h"
#include "pass/schedule/Powers.h"
#include "pass/schedule/Prepare.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Shapes.h"
#include "pass/schedule/WideProducts.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Uneven iterations are dealt out in this many rounds of smaller chunks.
constexpr uint64_t UnevenRounds = 32;
/// Lanes whose cost is this share of scalar code's are as good as any.
constexpr double GoodShare = 0.14;
/// The share of a cohort's lanes that can be expected to have members.
constexpr double CohortFill = 0.5;
/// Lanes with this share beat scalar code even if the estimate is well off.
constexpr double SafeShare = 0.4;
constexpr int64_t MaxPrivatisedBytes = 64 << 20;

namespace {

struct CPUPlan {
  Function *Iteration;
  Tiling Tiles;
  /// If set, it counts the last level, which the launch does not know of.
  Function *Counter = nullptr;
  uint64_t Rounds = 1;
  /// The kfe_variant_flags that compare it with the host's code.
  uint64_t Prospects = 0;
  /// If set, the tile runs only the iterations that find no cohort.
  std::optional<CohortPlan> Cohorts = std::nullopt;
};

class ChunkEmitter {
public:
  ChunkEmitter(KernelBuilder &B, const CPUPlan &Plan);

  void run(TileCover &Cover);

private:
  Value *blockHeight();
  void coverChunk(TileCover &Cover, Value *Begin, Value *End);
  /// Runs up to \p Wanted units of one row, and returns how many.
  Value *coverRun(TileCover &Cover, const Values &Units, Value *Wanted);

  struct Level {
    unsigned Number;
    Value *Begin, *End;
    Value *UnitSize, *Units;
  };

  KernelBuilder &B;
  const CPUPlan &Plan;
  Values Counts;
  SmallVector<Level, KFE_MAX_LEVELS> Levels; ///< Fastest first.
};

} // namespace

static Value *countInnerLevel(KernelBuilder &B, Function &Counter) {
  AllocaInst *Count = B.variable(B.getInt64Ty(), "count");
  B.CreateStore(B.getInt64(0), Count);
  Values Indices;
  for (unsigned Level : seq(levelCount(Counter)))
    Indices.push_back(B.begin(Level));
  TileCaller(B, Counter).call(Indices, Count);
  return B.read(Count);
}

/// Blocks of equal height keep the chunks equal. They are lower than the limit
/// if some work-item would otherwise get less than a strip.
Value *ChunkEmitter::blockHeight() {
  const Tiling &Tiles = Plan.Tiles;
  const TileShape &Tile = Tiles.Shapes.front();
  Value *One = B.getInt64(1), *Strips = One;
  for (auto [Number, Count] : enumerate(Counts))
    if (Number != Tiles.RowLevel) {
      uint64_t Width =
          Number == Tiles.ColumnLevel ? Tile.Columns * Tiles.StripTiles : 1;
      Strips = B.multiply(Strips, B.divideUp(Count, B.getInt64(Width)));
    }
  Value *Rows = B.max(Counts[*Tiles.RowLevel], One);
  Value *Blocks =
      B.max(B.divideUp(Rows, B.getInt64(Tiles.BlockRows)),
            B.divideUp(B.query("global_size", 0), B.max(Strips, One)));
  return B.multiply(B.divideUp(Rows, B.multiply(Blocks, Tile.Rows)), Tile.Rows);
}

ChunkEmitter::ChunkEmitter(KernelBuilder &B, const CPUPlan &Plan)
    : B(B), Plan(Plan) {
  const Tiling &Tiles = Plan.Tiles;
  const TileShape &Tile = Tiles.Shapes.front();
  unsigned Total = levelCount(*Plan.Iteration);
  for (unsigned Number : seq(Total))
    Counts.push_back(Plan.Counter && Number + 1 == Total
                         ? countInnerLevel(B, *Plan.Counter)
                         : B.count(Number));
  for (unsigned Number : reverse(seq(Total))) {
    Value *Count = Counts[Number];
    uint64_t Limit = Number == Tiles.ColumnLevel ? Tile.Columns
                     : Number == Tiles.RowLevel  ? Tiles.BlockRows
                                                 : 1;
    Value *Size = B.getInt64(Limit);
    if (Number == Tiles.RowLevel && Limit != Tile.Rows) {
      Size = blockHeight();
      Limit = Tile.Rows;
    }
    if (!Plan.Counter)
      B.record().Tile[Number] = Limit;

    Value *Begin = B.begin(Number);
    Level Found{Number, Begin, B.add(Begin, Count), Size,
                B.divideUp(Count, Size)};
    Levels.insert(Number == Tiles.ColumnLevel ? Levels.begin() : Levels.end(),
                  Found);
  }
}

Value *ChunkEmitter::coverRun(TileCover &Cover, const Values &Units,
                              Value *Wanted) {
  Values Indices(Levels.size());
  TileCover::Range Rows{B.getInt64(0), B.getInt64(1)}, Columns{};
  Value *Length = nullptr;
  for (auto [L, Unit] : zip_equal(Levels, Units)) {
    Value *First = Indices[L.Number] =
        B.add(B.multiply(Unit, L.UnitSize), L.Begin);
    if (L.Number == Plan.Tiles.ColumnLevel) {
      Length = B.min(Wanted, B.CreateSub(L.Units, Unit));
      Value *Reach = B.add(First, B.multiply(Length, L.UnitSize));
      Columns = {First, B.min(Reach, L.End)};
    } else if (L.Number == Plan.Tiles.RowLevel) {
      Rows = {First, B.min(B.add(First, L.UnitSize), L.End)};
    }
  }
  if (Plan.Cohorts)
    runCohorts(B, *Plan.Cohorts, *Plan.Tiles.Shapes.back().Tile, Columns.Begin,
               Columns.End);
  else
    Cover.cover(Indices, Rows, Columns);
  return Length;
}

/// Rows may be short, so it divides once, and then counts as an odometer does.
void ChunkEmitter::coverChunk(TileCover &Cover, Value *Begin, Value *End) {
  if (Levels.size() == 1) {
    coverRun(Cover, {Begin}, B.CreateSub(End, Begin));
    return;
  }
  SmallVector<AllocaInst *, KFE_MAX_LEVELS> Digits;
  Value *Rest = Begin;
  for (const Level &L : Levels) {
    bool IsLast = &L == &Levels.back();
    B.CreateStore(IsLast ? Rest : B.CreateURem(Rest, L.Units),
                  Digits.emplace_back(B.variable(B.getInt64Ty(), "unit")));
    Rest = B.CreateUDiv(Rest, L.Units);
  }
  B.advance(Begin, End, "position", [&](Value *Position) {
    Values Units;
    for (AllocaInst *Digit : Digits)
      Units.push_back(B.read(Digit));
    Value *Length = coverRun(Cover, Units, B.CreateSub(End, Position));
    B.CreateStore(B.getInt64(0), Digits.front());
    Value *Carry = B.getInt64(1);
    for (auto [L, Digit] : drop_begin(zip_equal(Levels, Digits))) {
      Value *Next = B.add(B.read(Digit), Carry);
      Value *Wraps =
          &L == &Levels.back() ? B.getFalse() : B.CreateICmpEQ(Next, L.Units);
      B.CreateStore(B.CreateSelect(Wraps, B.getInt64(0), Next), Digit);
      Carry = B.CreateZExt(Wraps, B.getInt64Ty());
    }
    return B.add(Position, Length);
  });
}

void ChunkEmitter::run(TileCover &Cover) {
  Value *Total = Levels.front().Units;
  for (const Level &L : drop_begin(Levels))
    Total = B.multiply(Total, L.Units);
  Value *Items = B.query("global_size", 0);
  Value *Share = B.divideUp(Total, B.multiply(Items, Plan.Rounds));
  Total->setName("units");
  Items->setName("items");
  Share->setName("share");
  auto RunChunk = [&](Value *Begin) {
    Value *End = B.min(B.add(Begin, Share), Total);
    Begin->setName("chunk");
    End->setName("chunk_end");
    B.ifThen(B.CreateICmpSLT(Begin, End),
             [&] { coverChunk(Cover, Begin, End); });
  };
  Value *First = B.multiply(B.query("global_id", 0), Share);
  if (Plan.Rounds == 1)
    RunChunk(First);
  else
    B.loop(First, Total, B.multiply(Items, Share), "chunk", RunChunk);
}

static std::string buildVariant(CPUPlan Plan, const KernelRecord &Record) {
  Tiling &Tiles = Plan.Tiles;
  for (TileShape &Shape : Tiles.Shapes)
    splitSectionUpdates(*Shape.Tile);
  KernelBuilder B(*Plan.Iteration, Record);
  startCopies(B);
  TileCover Cover(B, Tiles, startingState(B),
                  [&](const Argument &A) { return B.liveIn(A); });
  if (Tiles.Depth) {
    Value *Saved = B.scratch(Tiles.savedTiles() * Tiles.MemoryBytes, "saved");
    Cover.useMemory(Saved,
                    B.scratch(Tiles.StripTiles * Tiles.PanelBytes, "panel"));
  }
  ChunkEmitter(B, Plan).run(Cover);
  storeGroupState(B, Cover.total());
  Tiles.Notes.push_back(Plan.Rounds == 1 ? "contiguous chunks"
                                         : "interleaved chunks");
  std::string Summary = "CPU shape: " + join(Tiles.Notes, ", ");
  B.finish(Summary);
  buildFoldKernel(*Plan.Iteration, Record);
  return Summary;
}

static uint64_t roundsFor(Function &Normal) {
  return isUneven(Normal) ? UnevenRounds : 1;
}

std::string kfe::schedule::buildPlainCPUVariant(Function &Iteration,
                                                const KernelRecord &Record) {
  return buildVariant({&Iteration, scalarTiling(Iteration)}, Record);
}

static Tiling tilingWithoutLanes(Function &F, Optimiser &Passes) {
  Function *Deferred = deferGuardedWork(F, Passes);
  if (!Deferred)
    return interleavedTiling(F);
  Tiling Tiles = scalarTiling(*Deferred);
  Tiles.Notes.push_back("guarded work queued");
  return Tiles;
}

static uint64_t prospectsOf(const Cost &Lanes) {
  if (Lanes.GuardsSlowMath)
    return KFE_VARIANT_MAY_LOSE;
  return Lanes.DefeatsHost && Lanes.share() <= SafeShare
             ? KFE_VARIANT_FASTER | KFE_VARIANT_FAR_FASTER
             : KFE_VARIANT_FASTER;
}

/// Tries lanes across each parallel level, across a promoted inner loop, across
/// cohorts, and within each iteration. Ties go to the earlier.
static CPUPlan choosePlan(Function &F, bool Disjoint, Optimiser &Passes) {
  auto ShareOf = [](const std::optional<LaneChoice> &Lanes) {
    return Lanes ? Lanes->Estimate.share() : 1.0;
  };
  std::optional<LaneChoice> Lanes = chooseLanes(F, Passes);
  CPUPlan Plan{&F, scalarTiling(F), nullptr, roundsFor(F)};
  for (auto *Promote : {promoteInnerLoop, promoteColumnLoops}) {
    std::optional<DeeperNest> Deeper =
        Disjoint ? Promote(F, Passes) : std::nullopt;
    if (!Deeper)
      continue;
    std::optional<LaneChoice> Promoted =
        chooseLanes(*Deeper->Iteration, Passes);
    if (ShareOf(Promoted) < ShareOf(Lanes)) {
      Lanes = Promoted;
      Plan.Iteration = Deeper->Iteration;
      Plan.Counter = Deeper->Counter;
    }
  }
  if (std::optional<CohortPlan> Cohorts = planCohorts(F, Passes);
      Cohorts && Cohorts->Estimate.share() < CohortFill * ShareOf(Lanes)) {
    Plan = {&F, tilingWithoutLanes(F, Passes)};
    Plan.Tiles.Notes.insert(Plan.Tiles.Notes.begin(), "cohorts in lanes");
    Plan.Prospects = prospectsOf(Cohorts->Estimate);
    Plan.Cohorts = std::move(Cohorts);
    return Plan;
  }
  if (Disjoint && ShareOf(Lanes) > GoodShare)
    if (std::optional<InnerLanes> Inner = vectoriseInnerLoops(F, Passes);
        Inner && Inner->Estimate.share() < ShareOf(Lanes)) {
      Plan = {&F, interleavedTiling(*Inner->Iteration), nullptr, Plan.Rounds,
              prospectsOf(Inner->Estimate)};
      Plan.Tiles.Notes.insert(Plan.Tiles.Notes.begin(), "inner loops in lanes");
      return Plan;
    }
  if (Lanes)
    Plan.Prospects =
        mayIdleLanes(LaneShapes(*Lanes->Body, Lanes->Level), Passes)
            ? uint64_t(KFE_VARIANT_MAY_LOSE)
            : prospectsOf(Lanes->Estimate);
  Plan.Tiles = Lanes ? vectorTiling(*Lanes, Blocking::All, Passes)
                     : tilingWithoutLanes(F, Passes);
  if (Plan.Counter)
    Plan.Tiles.Notes.push_back("inner loop made a level");
  return Plan;
}

std::optional<std::string>
kfe::schedule::buildTunedCPUVariant(Function &Iteration, KernelRecord Record,
                                    Optimiser &Passes) {
  Function *Demoted = demoteShortLevel(Iteration, Passes);
  Function &Source = Demoted ? *Demoted : Iteration;
  bool Disjoint = gainsFromDisjointArrays(Source, Passes);
  Function *F = prepare(Source, Disjoint, Passes);
  if (!F || (expandPowers(*F) && !normalise(*F, Passes)))
    return std::nullopt;
  bool Privatised = Disjoint && privatiseAtomics(*F);
  fuseSectionUpdates(*F);
  Passes.forget(*F);
  CPUPlan Plan = choosePlan(*F, Disjoint, Passes);
  maskRandomSelects(*Plan.Tiles.Shapes.back().Tile);
  if (Demoted)
    Plan.Tiles.Notes.push_back("short level made an inner loop");
  if (Privatised) {
    Record.MaxCopyBytes = MaxPrivatisedBytes;
    Plan.Prospects |= KFE_VARIANT_FASTER;
    Plan.Tiles.Notes.push_back("atomic targets privatised");
  }
  if (Plan.Tiles.Notes.empty() && Plan.Rounds == 1 && !Disjoint)
    return std::nullopt;
  if (Disjoint)
    Record.VariantFlags |= KFE_VARIANT_DISJOINT;
  Record.VariantFlags |= Plan.Prospects;
  // An interchanged loop streams best along long rows.
  if (Plan.Tiles.Depth && !Plan.Tiles.RowLevel)
    Record.VariantFlags |= KFE_VARIANT_LONG_CHUNKS;
  return buildVariant(std::move(Plan), Record);
}
