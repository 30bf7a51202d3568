// The iteration space is cut into units of one tile's columns by
// one block's rows, numbered with the columns fastest. Each work-item takes
// contiguous chunks of units, and covers each run of them as one rectangle.

#include "pass/ir/Iteration.h"
#include "pass/schedule/cpu/Bins.h"
#include "pass/schedule/cpu/CPUPlan.h"
#include "pass/schedule/cpu/ReserveCounter.h"
#include "pass/schedule/cpu/TileCover.h"
#include "pass/schedule/emit/GroupState.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/emit/Sections.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

class ChunkEmitter {
public:
  ChunkEmitter(KernelBuilder &B, const CPUPlan &Plan, Transformer &Recipes);

  void run(TileCover &Tiles);

private:
  Value *blockHeight();
  void coverChunk(TileCover &Tiles, Value *Begin, Value *End);
  /// Runs up to \p Wanted units of one row, and returns how many.
  Value *coverRun(TileCover &Tiles, const Values &Units, Value *Wanted);

  struct Level {
    unsigned Number;
    Value *Begin, *End;
    Value *UnitSize, *Units;
  };

  KernelBuilder &B;
  const CPUPlan &Plan;
  Transformer &Recipes;
  Values Counts;
  SmallVector<Level, KFE_MAX_LEVELS> Levels; ///< Fastest first.
};

} // namespace

/// Blocks of equal height keep the chunks equal. They are lower than the limit
/// if some work-item would otherwise get less than a strip.
Value *ChunkEmitter::blockHeight() {
  const Tiling &Cover = Plan.Cover;
  const Tile &Largest = Cover.Tiles.front();
  Value *One = B.getInt64(1), *Strips = One;
  for (auto [Number, Count] : enumerate(Counts))
    if (Number != Cover.RowLevel) {
      uint64_t Width =
          Number == Cover.ColumnLevel ? Largest.Columns * Cover.StripTiles : 1;
      Strips = B.multiply(Strips, B.divideUp(Count, B.getInt64(Width)));
    }
  Value *Rows = B.max(Counts[*Cover.RowLevel], One);
  Value *Blocks =
      B.max(B.divideUp(Rows, B.getInt64(Cover.BlockRows)),
            B.divideUp(B.query("global_size", 0), B.max(Strips, One)));
  return B.multiply(B.divideUp(Rows, B.multiply(Blocks, Largest.Rows)),
                    Largest.Rows);
}

ChunkEmitter::ChunkEmitter(KernelBuilder &B, const CPUPlan &Plan,
                           Transformer &Recipes)
    : B(B), Plan(Plan), Recipes(Recipes) {
  const Tiling &Cover = Plan.Cover;
  const Tile &Largest = Cover.Tiles.front();
  unsigned Total = levelCount(B.iteration());
  for (unsigned Number : seq(Total))
    Counts.push_back(B.count(Number));
  for (unsigned Number : reverse(seq(Total))) {
    Value *Count = Counts[Number];
    uint64_t Limit = Number == Cover.ColumnLevel ? Largest.Columns
                     : Number == Cover.RowLevel  ? Cover.BlockRows
                                                 : 1;
    Value *Size = B.getInt64(Limit);
    if (Number == Cover.RowLevel && Limit != Largest.Rows) {
      Size = blockHeight();
      Limit = Largest.Rows;
    }
    B.record().Tile[Number] = Limit;

    Value *Begin = B.begin(Number);
    Level Found{Number, Begin, B.add(Begin, Count), Size,
                B.divideUp(Count, Size)};
    Levels.insert(Number == Cover.ColumnLevel ? Levels.begin() : Levels.end(),
                  Found);
  }
}

Value *ChunkEmitter::coverRun(TileCover &Tiles, const Values &Units,
                              Value *Wanted) {
  Values Indices(Levels.size());
  TileCover::Range Rows{B.getInt64(0), B.getInt64(1)}, Columns{};
  Value *Length = nullptr;
  for (auto [L, Unit] : zip_equal(Levels, Units)) {
    Value *First = Indices[L.Number] =
        B.add(B.multiply(Unit, L.UnitSize), L.Begin);
    if (L.Number == Plan.Cover.ColumnLevel) {
      Length = B.min(Wanted, B.CreateSub(L.Units, Unit));
      Value *Reach = B.add(First, B.multiply(Length, L.UnitSize));
      Columns = {First, B.min(Reach, L.End)};
    } else if (L.Number == Plan.Cover.RowLevel) {
      Rows = {First, B.min(B.add(First, L.UnitSize), L.End)};
    }
  }
  if (const Body Single = Recipes.follow(Plan.Cover.Tiles.back().Steps).body();
      Single.Demand)
    runReserved(B, Single, Indices, Columns.Begin, Columns.End,
                [&](Value *Begin, Value *End) {
                  Tiles.cover(Indices, Rows, {Begin, End});
                });
  else if (Plan.Binned)
    runBins(B, Recipes.follow(*Plan.Binned).body(), B.iteration(),
            Columns.Begin, Columns.End);
  else
    Tiles.cover(Indices, Rows, Columns);
  return Length;
}

/// Rows may be short, so it divides once, and then counts as an odometer does.
void ChunkEmitter::coverChunk(TileCover &Tiles, Value *Begin, Value *End) {
  if (Levels.size() == 1) {
    coverRun(Tiles, {Begin}, B.CreateSub(End, Begin));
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
    Value *Length = coverRun(Tiles, Units, B.CreateSub(End, Position));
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

void ChunkEmitter::run(TileCover &Tiles) {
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
             [&] { coverChunk(Tiles, Begin, End); });
  };
  Value *Item = B.linearId("global_id", "global_size");
  if (Plan.Rounds == 1)
    return RunChunk(B.multiply(Item, Share));
  // A party of work-items takes turns through a stretch of the units.
  Value *Party = Items;
  if (Value *OfCore = B.getInt64(KFE_ITEMS_PER_CORE); Plan.KeepsShares)
    Party = B.CreateSelect(B.CreateIsNull(B.CreateURem(Items, OfCore)), OfCore,
                           Items);
  Value *Turn = B.CreateURem(Item, Party), *Round = B.multiply(Party, Share);
  Value *Stretch = B.multiply(Round, Plan.Rounds);
  Value *Begin = B.multiply(B.CreateUDiv(Item, Party), Stretch);
  B.loop(B.add(Begin, B.multiply(Turn, Share)),
         B.min(B.add(Begin, Stretch), Total), Round, "chunk", RunChunk);
}

void kfe::schedule::buildKernels(const CPUPlan &Plan, Transformer &Recipes,
                                 const KernelRecord &Record) {
  const Body &Last = Recipes.follow(Plan.Cover.Tiles.back().Steps).body();
  Function &Single = *Last.F;
  KernelBuilder B(Single, Record);
  B.record().CountLevels = buildLevelCounter(Last.AddedLevels);
  B.forEachClaimedItem([&] {
    startCopies(B);
    TileCover Tiles(B, Plan.Cover, Recipes, startingState(B),
                    [&](const Argument &A) { return B.liveIn(A); });
    Tiles.setUp(B);
    ChunkEmitter(B, Plan, Recipes).run(Tiles);
    storeGroupState(B, Tiles.total());
  });
  B.finish(Plan.summary());
  buildFoldKernel(Single, Record);
}
