// Each loop's body is outlined, planned as if it were a parallel loop of its
// own, and put back as calls to the plan's tiles.

#include "pass/ir/Iteration.h"
#include "pass/schedule/cpu/TileCover.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/emit/Lowering.h"
#include "pass/schedule/plan/TilePlanner.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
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
                         Transformer &Recipes, const OutlinedLoop &Outlined,
                         Value *Count, const Values &Start) {
  Values Neutral;
  SmallVector<AllocaInst *> Sums;
  for (auto [Reduction, First] : zip_equal(Inner.Reductions, Start)) {
    Neutral.push_back(Reduction.neutral(First));
    B.CreateStore(First,
                  Sums.emplace_back(B.variable(First->getType(), "sum")));
  }
  Values Total;
  Value *Done = B.getInt64(0);
  for (const Tile &Each : Plan.Tiles) {
    TileCaller Caller(B, lowerForKernel(Recipes.follow(Each.Steps).function()),
                      Neutral, Outlined.liveIns());
    Value *End = B.wholeEnd(Done, Count, Each.Columns);
    B.loop(Done, End, Each.Columns, "step", [&](Value *Index) {
      Caller.call(Index);
      for (auto [Field, Sum] : enumerate(Sums)) {
        if (!Inner.Reductions[Field].IsOrdered)
          continue;
        Value *Terms = Caller.field(Field), *Before = B.read(Sum);
        for (unsigned Lane : seq(Each.Columns))
          Before = B.CreateFAdd(
              Before,
              Each.Columns == 1 ? Terms : B.CreateExtractElement(Terms, Lane));
        B.CreateStore(Before, Sum);
      }
    });
    Total = combine(B, *Outlined.Iteration, Total, Caller.total());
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
                            Transformer &Recipes, const OutlinedLoop &Outlined,
                            Value *Count, const Values &Start,
                            Value *AreGapsWide) {
  auto Run = [&](const Tiling &Tiles) {
    TileCover Cover(B, Tiles, Recipes, Start, Outlined.liveIns());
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
      B.CreateICmpSGE(Count, B.getInt64(Plan.Tiles.front().Columns));
  B.ifThen(
      B.CreateAnd(FillsVector, AreGapsWide), [&] { Keep(Run(Plan)); },
      [&] { Keep(Run(scalarTiling(Recipes.start()))); });
  Values State;
  for (AllocaInst *Total : Totals)
    State.push_back(B.read(Total));
  return State;
}

/// If \p L gains from lanes, gives it them and takes the gain off \p Whole.
static void vectorise(Loop &L, Function &F, Cost &Whole,
                      const Environment &Env) {
  Optimiser &Passes = Env.Passes;
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE, MaxGaps);
  double Count = expectedCount(L, SE);
  if (isMarkedIndependent(L) && !SE.getSmallConstantTripCount(&L))
    Count = std::max(Count, 2 * MinCount);
  if (!Inner || Count < MinCount ||
      (Inner->hasOrderedSum() && !Inner->Gaps.empty()))
    return;
  OutlinedLoop Outlined = outline(*Inner);
  if (!normalise(*Outlined.Iteration, Passes))
    return;
  Transformer Recipes(*Outlined.Iteration, Env);
  std::optional<LaneChoice> Lanes = chooseLanes(Recipes.start());
  if (!Lanes || (Inner->hasOrderedSum() && Lanes->Interior.body().InteriorTest))
    return;
  Cost One = Lanes->Estimate;
  // An ordered sum still waits for each addition, and must extract its terms.
  double Gain = One.Scalar - One.InLanes - Overhead / Count;
  if (Inner->hasOrderedSum())
    Gain -= ExtractionCost;
  else if (any_of(Inner->Reductions, [](const InnerReduction &R) {
             return R.Phi->getType()->isFloatingPointTy();
           }))
    Gain += L.isInnermost() ? Env.Device.Latency : 0;
  if (Gain <= 0)
    return;
  double Runs = expectedRuns(*L.getHeader(), Passes.get<LoopAnalysis>(F), SE);
  Whole.InLanes = std::max(Whole.InLanes - Gain * Runs, 0.0);
  Whole.StaysScalarOnHost |= One.StaysScalarOnHost;
  Whole.GuardsSlowMath |= One.GuardsSlowMath;

  Tiling Plan = vectorTiling(*Lanes, Blocking::None);
  Value *AreGapsWide = areWide(Inner->Gaps, Inner->Count,
                               *L.getLoopPreheader()->getTerminator(), SE);
  replaceLoop(*Inner, SE, [&](Emitter &B, Value *Count, const Values &Start) {
    return Inner->hasOrderedSum()
               ? runInOrder(B, *Inner, Plan, Recipes, Outlined, Count, Start)
               : runInAnyOrder(B, Plan, Recipes, Outlined, Count, Start,
                               AreGapsWide);
  });
  Passes.forget(F);
}

static bool vectoriseInnerLoops(Body &Subject, const Step &,
                                const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  double Scalar = estimateCost(LaneShapes(F, 0), Env.Device, Passes).Scalar;
  Cost Whole{Scalar, Scalar};
  SmallVector<WeakVH> Headers;
  for (Loop *L : Passes.get<LoopAnalysis>(F).getLoopsInPreorder())
    Headers.emplace_back(L->getHeader());
  // Innermost first. A loop around one that is now in lanes calls its tiles.
  for (Value *Header : reverse(Headers)) {
    Loop *L = Passes.get<LoopAnalysis>(F).getLoopFor(cast<BasicBlock>(Header));
    if (none_of(L->blocks(), [](BasicBlock *Block) {
          return any_of(*Block, [](Instruction &I) {
            auto *Call = dyn_cast<CallInst>(&I);
            return Call && !Call->getCalledFunction()->isDeclaration();
          });
        }))
      vectorise(*L, F, Whole, Env);
  }
  if (Whole.InLanes == Scalar)
    return false;
  inlineAllCalls(F);
  Passes.run(F, "sroa,early-cse,adce,simplifycfg,loop-simplify,lcssa");
  Subject.Estimate = Whole;
  return true;
}

const Transformation kfe::schedule::VectoriseInnerLoops{
    "vectorise-inner-loops", vectoriseInnerLoops, Form::Normal};
