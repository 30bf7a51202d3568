// A tile walks along a rectangle in spans. It runs as much of a span as it can,
// and hands the rest to the next tile: the rows left over, or the full height
// where the span is too narrow or lies on a boundary. Each tile is called from
// one place, which keeps kernels small.

#include "pass/schedule/cpu/TileCover.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/emit/Lowering.h"
#include "pass/schedule/transform/BlockInnerLoop.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

TileCover::TileCover(Emitter &B, const Tiling &Plan, Transformer &Recipes,
                     ArrayRef<Value *> Start, const TileCaller::LiveIns &LiveIn)
    : B(B), Plan(Plan), First(Recipes.follow(Plan.Tiles.front().Steps).body()),
      Single(Recipes.follow(Plan.Tiles.back().Steps).function()) {
  assert(Plan.Tiles.back().Rows == 1 && Plan.Tiles.back().Columns == 1 &&
         "the last tile must take whatever is left");
  for (const Tile &Each : Plan.Tiles)
    Callers.emplace_back(B,
                         lowerForKernel(Recipes.follow(Each.Steps).function()),
                         Start, LiveIn);
}

void TileCover::setUp(KernelBuilder &Kernel) {
  if (First.TakesCount) {
    Value *Count = Kernel.count(0);
    for (unsigned Level : seq(1U, levelCount(Single)))
      Count = B.multiply(Count, Kernel.count(Level));
    FixedExtras = {Count};
  }
  if (!Plan.Depth)
    return;
  const uint64_t Height = Plan.Tiles.front().Rows;
  const uint64_t Tiles =
      Plan.StripTiles * (Plan.BlockRows / Height + Height - 1);
  Memory = Kernel.scratch(Tiles * First.SavedBytes, "saved");
  Panel = Kernel.scratch(Plan.StripTiles * First.PanelBytes, "panel");
  RowPanel = Kernel.scratch(First.RowPanelBytes, "row_panel");
}

Values TileCover::at(Value *Row, Value *Column) const {
  Values Point = Indices;
  if (Plan.RowLevel)
    Point[*Plan.RowLevel] = Row;
  Point[Plan.ColumnLevel] = Column;
  return Point;
}

Values TileCover::box(Range Rows, Range Columns) {
  Values Corners = at(Rows.Begin, Columns.Begin);
  Value *LastRow = B.CreateSub(Rows.End, B.getInt64(1));
  append_range(Corners, at(LastRow, B.CreateSub(Columns.End, B.getInt64(1))));
  return Corners;
}

/// The end of the longest run of whole steps in \p Within whose box passes the
/// interior test. It is a binary search, whose first probe is a single step.
Value *TileCover::interiorEnd(Range Within, uint64_t Step,
                              function_ref<Values(Value *End)> BoxUpTo) {
  auto After = [&](Value *Steps) {
    return B.add(Within.Begin, B.multiply(Steps, Step));
  };
  Value *One = B.getInt64(1), *Done = B.getInt64(INT64_MAX);
  Value *All =
      B.CreateUDiv(B.CreateSub(Within.End, Within.Begin), B.getInt64(Step));
  AllocaInst *Least = B.variable(B.getInt64Ty(), "least");
  AllocaInst *Most = B.variable(B.getInt64Ty(), "most");
  B.CreateStore(B.getInt64(0), Least);
  B.CreateStore(All, Most);
  B.advance(One, B.add(All, 1), "probe", [&](Value *Probe) {
    const Values Box = BoxUpTo(After(Probe));
    Value *Passes = Callers.front().evaluate(*First.InteriorTest, Box, Box);
    Value *Low = B.CreateSelect(Passes, Probe, B.read(Least));
    Value *High = B.CreateSelect(Passes, B.read(Most), B.CreateSub(Probe, One));
    B.CreateStore(Low, Least);
    B.CreateStore(High, Most);
    Value *Middle = B.CreateLShr(B.add(B.add(Low, High), 1), 1);
    return B.CreateSelect(B.CreateICmpSLT(Low, High), Middle, Done);
  });
  B.keepRolled();
  return After(B.read(Least));
}

/// The second tile, if it is blocked too, takes the rows that are left over.
void TileCover::runBlocks(Range Rows, Range Columns, Values Extras) {
  const Tile &Size = Plan.Tiles.front();
  assert(Memory && "setUp() has not been called");
  AllocaInst *Pending = B.variable(B.getInt8Ty(), "pending");
  AllocaInst *Saved = B.variable(B.getInt64Ty(), "saved");
  Extras.resize(BlockExtraEnd);
  Extras[BlockPending] = Pending;
  Extras[BlockRowPanel] = RowPanel;
  auto RunRow = [&](unsigned Number, Value *Row, Range Strip) {
    auto Call = [&](Value *Column, bool FillsPanel, bool FillsRowPanel) {
      Value *Place = B.CreateExactUDiv(B.CreateSub(Column, Strip.Begin),
                                       B.getInt64(Size.Columns));
      Extras[BlockPanel] =
          B.CreatePtrAdd(Panel, B.multiply(Place, First.PanelBytes));
      Extras[BlockSaved] = B.CreatePtrAdd(Memory, B.read(Saved));
      Extras[BlockFillsPanel] = B.getInt1(FillsPanel);
      Extras[BlockOnlyFillsRowPanel] = B.getInt1(FillsRowPanel);
      Callers[Number].call(at(Row, Column), Extras);
    };
    if (Number == 0 && First.RowPanelBytes)
      Call(Strip.Begin, false, true);
    B.loop(Strip.Begin, Strip.End, Size.Columns, "column", [&](Value *Column) {
      B.ifThen(
          First.PanelBytes ? B.CreateICmpEQ(Row, Rows.Begin) : B.getFalse(),
          [&] { Call(Column, true, false); },
          [&] { Call(Column, false, false); });
      B.CreateStore(B.add(B.read(Saved), First.SavedBytes), Saved);
    });
    B.keepRolled();
  };

  Value *WholeEnd = B.wholeEnd(Rows.Begin, Rows.End, Size.Rows);
  uint64_t StripWidth = Plan.StripTiles * Size.Columns;
  Value *Never = B.getInt64(INT64_MAX);
  B.loop(Columns.Begin, Columns.End, StripWidth, "strip", [&](Value *Strip) {
    Value *StripEnd = B.min(B.add(Strip, StripWidth), Columns.End);
    B.advance(B.getInt64(0), Never, "block", [&](Value *From) {
      Extras[BlockStart] = From;
      B.CreateStore(B.getInt8(0), Pending);
      B.CreateStore(B.getInt64(0), Saved);
      B.loop(Rows.Begin, WholeEnd, Size.Rows, "row",
             [&](Value *Row) { RunRow(0, Row, {Strip, StripEnd}); });
      if (Plan.BlocksLastRows)
        B.loop(WholeEnd, Rows.End, 1, "row",
               [&](Value *Row) { RunRow(1, Row, {Strip, StripEnd}); });
      Value *Next = B.add(From, Plan.Depth);
      return B.CreateSelect(B.CreateIsNull(B.read(Pending)), Never, Next);
    });
  });
}

/// A loop that only runs once would be left for the optimiser to remove, which
/// by then has sunk the tile's chains out of it, last first.
void TileCover::eachRow(Range Rows, uint64_t Height, Emitter::LoopBody Run) {
  if (Plan.RowLevel)
    B.loop(Rows.Begin, Rows.End, Height, "row", Run);
  else
    Run(Rows.Begin);
}

/// Both ranges hold whole tiles.
void TileCover::runTiles(unsigned Number, Range Rows, Range Columns) {
  const Tile &Size = Plan.Tiles[Number];
  Values Extras = FixedExtras;
  if (Number == 0 && First.InteriorTest)
    Extras = box(Rows, Columns);
  if (Number == 0 && Plan.Depth)
    return runBlocks(Rows, Columns, Extras);
  auto EachColumn = [&](Emitter::LoopBody Run) {
    B.loop(Columns.Begin, Columns.End, Size.Columns, "column", Run);
  };
  auto Call = [&](Value *Row, Value *Column) {
    Callers[Number].call(at(Row, Column), Extras);
  };
  if (Number == 0 && Plan.RunsAlongRows)
    return eachRow(Rows, Size.Rows, [&](Value *Row) {
      EachColumn([&](Value *Column) { Call(Row, Column); });
    });
  EachColumn([&](Value *Column) {
    eachRow(Rows, Size.Rows, [&](Value *Row) { Call(Row, Column); });
    if (Plan.RunsAlongRows)
      B.keepRolled();
  });
  // Unrolling a remainder would only make the kernel bigger.
  if (Number != 0)
    B.keepRolled();
}

/// The last tile steps back as far as it must to end with the row.
void TileCover::finishRow(unsigned Number, Range Rows, Range Columns) {
  const uint64_t Width = Plan.Tiles[Number].Columns;
  Value *Last = B.CreateSub(Columns.End, B.getInt64(Width));
  Value *Fits = B.CreateAnd(B.CreateICmpSGE(Last, FirstColumn), MayBeWide);
  Value *End = B.CreateSelect(Fits, Columns.End, Columns.Begin);
  eachRow(Rows, 1, [&](Value *Row) {
    B.loop(Columns.Begin, End, Width, "column", [&](Value *Column) {
      Callers[Number].call(at(Row, B.min(Column, Last)), Column);
    });
    B.keepRolled();
  });
  coverFrom(Number + 1, Rows, {End, Columns.End});
}

void TileCover::coverFrom(unsigned Number, Range Rows, Range Columns) {
  const Tile &Size = Plan.Tiles[Number];
  if (Size.Repeats)
    return finishRow(Number, Rows, Columns);
  const bool TakesAllRows = Number == 0 && Plan.BlocksLastRows;
  Range WholeRows{Rows.Begin, B.wholeEnd(Rows.Begin, Rows.End,
                                         TakesAllRows ? 1 : Size.Rows)};
  Value *WholeEnd = B.wholeEnd(Columns.Begin, Columns.End, Size.Columns);
  if (Size.Columns != 1 && MayBeWide != B.getTrue())
    WholeEnd = B.CreateSelect(MayBeWide, WholeEnd, Columns.Begin);
  bool IsTested = Number == 0 && First.InteriorTest;
  if (!IsTested && (Size.Rows == 1 || Size.Columns == 1)) {
    runTiles(Number, WholeRows, {Columns.Begin, WholeEnd});
    if (Size.Rows != 1)
      coverFrom(Number + 1, {WholeRows.End, Rows.End}, Columns);
    else if (Size.Columns != 1)
      coverFrom(Number + 1, Rows, {WholeEnd, Columns.End});
    return;
  }
  B.advance(Columns.Begin, Columns.End, "span", [&](Value *Begin) {
    auto BoxUpTo = [&](Value *End) { return box(WholeRows, {Begin, End}); };
    Value *End = B.max(Begin, WholeEnd);
    if (IsTested)
      End = interiorEnd({Begin, End}, Size.Columns, BoxUpTo);
    Value *IsEdge = B.CreateICmpEQ(End, Begin);
    runTiles(Number, WholeRows, {Begin, End});
    End = B.CreateSelect(IsEdge, B.min(B.add(Begin, Size.Columns), Columns.End),
                         End);
    Value *FirstRow = B.CreateSelect(IsEdge, Rows.Begin, WholeRows.End);
    B.ifThen(B.CreateICmpSLT(FirstRow, Rows.End), [&] {
      coverFrom(Number + 1 + TakesAllRows,
                {Size.Rows == 1 ? Rows.Begin : FirstRow, Rows.End},
                {Begin, End});
    });
    return End;
  });
}

/// A row on a boundary would make an edge of the whole rectangle, so each is
/// covered alone. One column stands for all: a wrong choice only costs speed.
void TileCover::coverInBands(Range Rows, Range Columns) {
  Value *Middle = B.CreateLShr(B.add(Columns.Begin, Columns.End), 1);
  B.advance(Rows.Begin, Rows.End, "band", [&](Value *Begin) {
    auto BoxUpTo = [&](Value *End) {
      return box({Begin, End}, {Middle, B.add(Middle, 1)});
    };
    Value *End =
        B.max(interiorEnd({Begin, Rows.End}, Plan.Tiles.front().Rows, BoxUpTo),
              B.add(Begin, 1));
    coverFrom(0, {Begin, End}, Columns);
    return End;
  });
}

void TileCover::cover(ArrayRef<Value *> Fixed, Range Rows, Range Columns,
                      Value *AreIndependent) {
  Indices.assign(Fixed.begin(), Fixed.end());
  FirstColumn = Columns.Begin;
  MayBeWide = AreIndependent ? AreIndependent : B.getTrue();
  if (Function *Test = First.Precondition)
    MayBeWide = B.CreateAnd(
        Callers.front().evaluate(*Test, at(Rows.Begin, Columns.Begin),
                                 box(Rows, Columns)),
        MayBeWide);
  if (First.Survey) {
    assert(!Plan.RowLevel && "a survey serves one row of tiles");
    AllocaInst *Offset = B.variable(B.getInt64Ty(), "row_offset");
    AllocaInst *Bytes = B.variable(B.getInt64Ty(), "row_bytes");
    Callers.front().evaluate(*First.Survey, at(Rows.Begin, Columns.Begin),
                             {Offset, Bytes});
    FixedExtras = {B.read(Offset), B.read(Bytes)};
    MayBeWide = B.CreateAnd(B.CreateIsNotNull(FixedExtras.back()), MayBeWide);
  }
  if (Plan.RunsAlongRows && First.InteriorTest)
    coverInBands(Rows, Columns);
  else
    coverFrom(0, Rows, Columns);
}

Values TileCover::total() {
  Values Total;
  for (TileCaller &Caller : Callers)
    Total = combine(B, Single, Total, Caller.total());
  return Total;
}
