#include "pass/schedule/InnerLanes.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/Atomics.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/Outline.h"
#include "pass/schedule/Planner.h"
#include "pass/schedule/Prepare.h"
#include "pass/support/Functions.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinCount = 16;
/// Setting up the lanes and folding them.
constexpr double Overhead = 24;
constexpr double ExtractionCost = 3;
constexpr unsigned MaxGaps = 8;

/// Runs a loop with ordered sums: each vector of terms is added lane by lane.
static Values runInOrder(Emitter &B, const InnerLoop &Inner, const Tiling &Plan,
                         const OutlinedLoop &Body, Value *Count,
                         const Values &Start) {
  Values Neutral;
  SmallVector<AllocaInst *> Sums;
  for (auto [Reduction, First] : zip_equal(Inner.Reductions, Start)) {
    Neutral.push_back(Reduction.neutral(First));
    B.CreateStore(First,
                  Sums.emplace_back(B.variable(First->getType(), "sum")));
  }
  Values Total;
  Value *Done = B.getInt64(0);
  for (const TileShape &Shape : Plan.Shapes) {
    TileCaller Caller(B, *Shape.Tile, Neutral, Body.liveIns());
    Value *End = B.wholeEnd(Done, Count, Shape.Columns);
    B.loop(Done, End, Shape.Columns, "step", [&](Value *Index) {
      Caller.call(Index);
      for (auto [Field, Sum] : enumerate(Sums)) {
        if (!Inner.Reductions[Field].IsOrdered)
          continue;
        Value *Terms = Caller.field(Field), *Before = B.read(Sum);
        for (unsigned Lane : seq(Shape.Columns))
          Before = B.CreateFAdd(
              Before,
              Shape.Columns == 1 ? Terms : B.CreateExtractElement(Terms, Lane));
        B.CreateStore(Before, Sum);
      }
    });
    Total = combine(B, *Body.Iteration, Total, Caller.total());
    Done = End;
  }
  for (auto [Field, Sum] : enumerate(Sums))
    if (Inner.Reductions[Field].IsOrdered)
      Total[Field] = B.read(Sum);
  return Total;
}

/// Unless \p AreGapsWide, the iterations run one by one. So do fewer than fill
/// a vector, which skips the folding of lanes.
static Values runInAnyOrder(Emitter &B, const Tiling &Plan,
                            const OutlinedLoop &Body, Value *Count,
                            const Values &Start, Value *AreGapsWide) {
  auto Run = [&](const Tiling &Tiles) {
    TileCover Cover(B, Tiles, Start, Body.liveIns());
    Cover.cover({nullptr}, {B.getInt64(0), B.getInt64(1)},
                {B.getInt64(0), Count});
    return Cover.total();
  };
  if (AreGapsWide == B.getTrue() && (Start.empty() || isa<Constant>(Count)))
    return Run(Plan);
  SmallVector<AllocaInst *> Totals;
  for (Value *Field : Start)
    Totals.push_back(B.variable(Field->getType(), "total"));
  auto Keep = [&](const Values &State) {
    for (auto [Field, Total] : zip_equal(State, Totals))
      B.CreateStore(Field, Total);
  };
  Value *FillsVector =
      B.CreateICmpSGE(Count, B.getInt64(Plan.Shapes.front().Columns));
  B.ifThen(
      B.CreateAnd(FillsVector, AreGapsWide), [&] { Keep(Run(Plan)); },
      [&] { Keep(Run(scalarTiling(*Plan.Shapes.back().Tile))); });
  Values State;
  for (AllocaInst *Total : Totals)
    State.push_back(B.read(Total));
  return State;
}

/// If \p L gains from lanes, gives it them and takes the gain off \p Whole.
static void vectorise(Loop &L, Function &F, Cost &Whole, Optimiser &Passes) {
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE, MaxGaps);
  double Count = expectedCount(L, SE);
  if (isMarkedIndependent(L) && !SE.getSmallConstantTripCount(&L))
    Count = std::max(Count, 2 * MinCount);
  if (!Inner || Count < MinCount ||
      (Inner->hasOrderedSum() && !Inner->Gaps.empty()))
    return;
  OutlinedLoop Body = outline(*Inner);
  if (!normalise(*Body.Iteration, Passes))
    return;
  std::optional<LaneChoice> Lanes = chooseLanes(*Body.Iteration, Passes);
  if (!Lanes || (Inner->hasOrderedSum() && Lanes->InteriorTest))
    return;
  Cost One = Lanes->Estimate;
  // An ordered sum still waits for each addition, and must extract its terms.
  double Gain = One.Scalar - One.InLanes - Overhead / Count;
  if (Inner->hasOrderedSum())
    Gain -= ExtractionCost;
  else if (any_of(Inner->Reductions, [](const InnerReduction &R) {
             return R.Phi->getType()->isFloatingPointTy();
           }))
    Gain += L.isInnermost() ? LatencyCost : 0;
  if (Gain <= 0)
    return;
  double Runs = expectedRuns(*L.getHeader(), Passes.get<LoopAnalysis>(F), SE);
  Whole.InLanes = std::max(Whole.InLanes - Gain * Runs, 0.0);
  Whole.DefeatsHost |= One.DefeatsHost;
  Whole.GuardsSlowMath |= One.GuardsSlowMath;

  Tiling Plan = vectorTiling(*Lanes, Blocking::None, Passes);
  for (TileShape &Shape : Plan.Shapes)
    splitSectionUpdates(*Shape.Tile);
  Value *AreGapsWide = areWide(Inner->Gaps, Inner->Count,
                               *L.getLoopPreheader()->getTerminator(), SE);
  replaceLoop(*Inner, SE, [&](Emitter &B, Value *Count, const Values &Start) {
    return Inner->hasOrderedSum()
               ? runInOrder(B, *Inner, Plan, Body, Count, Start)
               : runInAnyOrder(B, Plan, Body, Count, Start, AreGapsWide);
  });
  Passes.forget(F);
}

std::optional<InnerLanes>
kfe::schedule::vectoriseInnerLoops(Function &Source, Optimiser &Passes) {
  Function &F = *clone(Source);
  double Scalar = estimateCost(LaneShapes(F, 0), Passes).Scalar;
  Cost Whole{Scalar, Scalar};
  SmallVector<WeakVH> Headers;
  for (Loop *L : Passes.get<LoopAnalysis>(F).getLoopsInPreorder())
    Headers.emplace_back(L->getHeader());
  // Innermost first. A loop around vector code fails the test for widening.
  for (Value *Header : reverse(Headers)) {
    Loop *L = Passes.get<LoopAnalysis>(F).getLoopFor(cast<BasicBlock>(Header));
    if (none_of(L->blocks(), [](BasicBlock *Block) {
          return any_of(*Block, [](Instruction &I) {
            auto *Call = dyn_cast<CallInst>(&I);
            return Call && !Call->getCalledFunction()->isDeclaration();
          });
        }))
      vectorise(*L, F, Whole, Passes);
  }
  if (Whole.InLanes == Scalar)
    return std::nullopt;
  inlineAllCalls(F);
  Passes.run(F, "sroa,early-cse,adce,simplifycfg,loop-simplify,lcssa");
  return InnerLanes{&F, Whole};
}
