// Each loop's body is outlined, planned as if it were a parallel loop of its
// own, and put back as calls to the plan's tiles. On each path down the tree of
// loops at most one gets the lanes: that which leaves the least cost.

#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/cpu/TileCover.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/emit/Lowering.h"
#include "pass/schedule/plan/TilePlanner.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Functions.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

#define DEBUG_TYPE "kfe-plan"

constexpr double MinCount = 16;
/// Setting up the lanes and folding them.
constexpr double Overhead = 24;
constexpr double ExtractionCost = 3;
/// A loop is not tried if lanes in its inner loops leave this share of its
/// cost without transposing, and must otherwise beat them by this factor.
constexpr double GoodShare = 0.25, MinOuterGain = 1.2;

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

/// Unless they \p AreIndependent, the iterations run one by one. So do fewer
/// than fill a vector, which skips the folding of lanes.
static Values runInAnyOrder(Emitter &B, const Tiling &Plan,
                            Transformer &Recipes, const OutlinedLoop &Outlined,
                            Value *Count, const Values &Start,
                            Value *AreIndependent) {
  auto Run = [&](const Tiling &Tiles) {
    TileCover Cover(B, Tiles, Recipes, Start, Outlined.liveIns());
    Cover.cover({nullptr}, {B.getInt64(0), B.getInt64(1)},
                {B.getInt64(0), Count}, AreIndependent);
    return Cover.total();
  };
  if (Start.empty() || isa<Constant>(Count))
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
      FillsVector, [&] { Keep(Run(Plan)); },
      [&] { Keep(Run(scalarTiling(Recipes.start()))); });
  Values State;
  for (AllocaInst *Total : Totals)
    State.push_back(B.read(Total));
  return State;
}

/// Whether \p Tile makes the test that the loop still needs, if any.
static bool canRun(const InnerLoop &Inner, const OutlinedLoop &Outlined,
                   const Body &Tile) {
  if (Inner.hasOrderedSum())
    return !Inner.needsTest() && !Tile.InteriorTest && !Tile.Precondition;
  return stagesIrregularArrays(Inner, Outlined, Tile);
}

namespace {

/// Lanes across one inner loop.
struct LoopChoice {
  BasicBlock *Header;
  OutlinedLoop Outlined;
  std::unique_ptr<Transformer> Recipes;
  LaneChoice Lanes;
  /// Of the loop's cost as scalar code.
  double Share;
};

class NestVectoriser {
public:
  NestVectoriser(Function &F, const Environment &Env)
      : F(F), Env(Env), Passes(Env.Passes) {}

  /// Returns the share of the function's cost that lanes leave.
  double choose();
  void apply(Cost &Whole);

private:
  ScalarEvolution &evolution() {
    return Passes.get<ScalarEvolutionAnalysis>(F);
  }
  double workIn(ArrayRef<BasicBlock *> Blocks);
  std::optional<LoopChoice> tryLanes(Loop &L);
  double chooseWithin(Loop &L);

  Function &F;
  const Environment &Env;
  Optimiser &Passes;
  SmallVector<LoopChoice, 0> Chosen;
};

} // namespace

/// Replaces a loop whose reduction \p Around carries on in \p Phi. Its lanes
/// are folded only when that loop ends.
static void replaceInReduction(const InnerLoop &Inner, const Loop &Around,
                               PHINode &Phi, const Tiling &Plan,
                               LoopChoice &Choice, Value *AreIndependent,
                               ScalarEvolution &SE) {
  const InnerReduction &Reduction = Inner.Reductions.front();
  Emitter B(Phi.getContext());
  B.SetInsertPoint(Around.getLoopPreheader()->getTerminator());
  TileCover Cover(B, Plan, *Choice.Recipes, Reduction.neutral(&Phi),
                  Choice.Outlined.liveIns());

  BasicBlock *Exit = Around.getExitBlock();
  B.SetInsertPoint(Exit->getFirstInsertionPt());
  Value *Total = Cover.total().front();
  for (PHINode &Leaving : Exit->phis())
    if (Leaving.getIncomingValue(0) ==
        Phi.getIncomingValueForBlock(Around.getLoopLatch())) {
      // What other outlined loops have captured must follow too.
      auto *Whole = cast<Instruction>(Reduction.fold(B, &Leaving, Total));
      Leaving.replaceAllUsesWith(Whole);
      Whole->replaceUsesOfWith(Whole, &Leaving);
    }
  replaceLoop(Inner, SE, [&](Emitter &Within, Value *Count, Values Neutral) {
    B.restoreIP(Within.saveIP());
    Cover.cover({nullptr}, {B.getInt64(0), B.getInt64(1)},
                {B.getInt64(0), Count}, AreIndependent);
    Within.restoreIP(B.saveIP());
    return Neutral;
  });
}

double NestVectoriser::workIn(ArrayRef<BasicBlock *> Blocks) {
  double Work = 0;
  for (BasicBlock *Block : Blocks)
    Work += sum_of(map_range(*Block, workOfOne)) *
            expectedRuns(*Block, Passes.get<LoopAnalysis>(F), evolution());
  return Work;
}

std::optional<LoopChoice> NestVectoriser::tryLanes(Loop &L) {
  ScalarEvolution &SE = evolution();
  double Count = expectedCount(L, SE);
  if (isMarkedIndependent(L) && !SE.getSmallConstantTripCount(&L))
    Count = std::max(Count, 2 * MinCount);
  const bool FillsOneVector =
      SE.getSmallConstantTripCount(&L) == Env.Device.lanes();
  std::optional<InnerLoop> Inner;
  if (Count >= MinCount || FillsOneVector)
    Inner = analyseInnerLoop(L, SE, Proof::Tested);
  if (!Inner)
    return std::nullopt;
  // Lanes are set up and folded once for all the loops that carry a reduction.
  if (PHINode *Phi = Inner->outerReduction())
    for (Loop *Part = &L; !Part->contains(Phi); Part = Part->getParentLoop())
      Count *= expectedCount(*Part->getParentLoop(), SE);
  if (Count < MinCount)
    return std::nullopt;
  OutlinedLoop Outlined = outline(*Inner);
  if (!normalise(*Outlined.Iteration, Passes))
    return std::nullopt;
  auto Recipes = std::make_unique<Transformer>(*Outlined.Iteration, Env);
  std::optional<LaneChoice> Lanes = chooseLanes(Recipes->start());
  if (!Lanes || !canRun(*Inner, Outlined, Lanes->Interior.body()))
    return std::nullopt;

  if (FillsOneVector)
    Lanes->MostLanes = Env.Device.lanes();

  double Scalar = Lanes->Estimate.Scalar;
  double InLanes = Lanes->Estimate.InLanes + Overhead / Count;
  // An ordered sum still waits for each addition, and must extract its terms.
  if (Inner->hasOrderedSum())
    InLanes += ExtractionCost;
  else if (L.isInnermost() &&
           any_of(Inner->Reductions, [](const InnerReduction &R) {
             return R.Phi->getType()->isFloatingPointTy();
           }))
    Scalar += Env.Device.Latency;
  if (InLanes >= Scalar)
    return std::nullopt;
  return LoopChoice{L.getHeader(), std::move(Outlined), std::move(Recipes),
                    *Lanes, InLanes / Scalar};
}

/// Returns the work that the choices save.
double NestVectoriser::chooseWithin(Loop &L) {
  const size_t Before = Chosen.size();
  const double Work = workIn(L.getBlocks());
  double Saved = 0;
  for (Loop *Inner : L)
    Saved += chooseWithin(*Inner);
  const double Share = 1 - Saved / Work;
  std::optional<LoopChoice> Own;
  if (Share > GoodShare ||
      any_of(drop_begin(Chosen, Before), [](const LoopChoice &Inner) {
        return Inner.Lanes.Estimate.Memory > Inner.Lanes.Estimate.InLanes;
      }))
    Own = tryLanes(L);
  LLVM_DEBUG(dbgs() << infoOf(F).Name << ": loop '" << L.getName() << "' costs "
                    << (Own ? Own->Share : 1) << " in lanes, and " << Share
                    << " without\n");
  if (!Own || (Saved != 0 && Own->Share * MinOuterGain > Share))
    return Saved;
  Chosen.truncate(Before);
  return Work * (1 - Chosen.emplace_back(std::move(*Own)).Share);
}

double NestVectoriser::choose() {
  double Saved = 0;
  for (Loop *L : Passes.get<LoopAnalysis>(F))
    Saved += chooseWithin(*L);
  return 1 - Saved / workIn(to_vector(make_pointer_range(F)));
}

void NestVectoriser::apply(Cost &Whole) {
  for (LoopChoice &Each : Chosen) {
    Loop &L = *Passes.get<LoopAnalysis>(F).getLoopFor(Each.Header);
    // The last replacement has outdated the analysis.
    std::optional<InnerLoop> Inner =
        analyseInnerLoop(L, evolution(), Proof::Tested);
    if (!Inner || !canRun(*Inner, Each.Outlined, Each.Lanes.Interior.body()))
      continue;
    Whole.StaysScalarOnHost |= Each.Lanes.Estimate.StaysScalarOnHost;
    Whole.GuardsSlowMath |= Each.Lanes.Estimate.GuardsSlowMath;
    Tiling Plan = tilingForCPU(Each.Lanes, Blocking::None);
    Value *AreIndependent = Inner->Footprints.emit(evolution().getConstant(
        Inner->Count->getType(), Plan.Tiles.front().Columns));
    if (PHINode *Phi = Inner->outerReduction())
      replaceInReduction(
          *Inner, *Passes.get<LoopAnalysis>(F).getLoopFor(Phi->getParent()),
          *Phi, Plan, Each, AreIndependent, evolution());
    else
      replaceLoop(*Inner, evolution(),
                  [&](Emitter &B, Value *Count, const Values &Start) {
                    return Inner->hasOrderedSum()
                               ? runInOrder(B, *Inner, Plan, *Each.Recipes,
                                            Each.Outlined, Count, Start)
                               : runInAnyOrder(B, Plan, *Each.Recipes,
                                               Each.Outlined, Count, Start,
                                               AreIndependent);
                  });
    Passes.forget(F);
  }
}

static bool vectoriseInnerLoops(Body &Subject, const Step &,
                                const Environment &Env) {
  Function &F = *Subject.F;
  NestVectoriser Nest(F, Env);
  const double Share = Nest.choose();
  if (Share == 1)
    return false;
  double Scalar = estimateCost(LaneShapes(F, 0), Env.Device, Env.Passes).Scalar;
  Subject.Estimate = {Scalar, Scalar * Share};
  Nest.apply(Subject.Estimate);
  inlineAllCalls(F);
  Env.Passes.run(F, "sroa,early-cse,adce,simplifycfg,loop-simplify,lcssa");
  return true;
}

const Transformation kfe::schedule::VectoriseInnerLoops{
    "vectorise-inner-loops", vectoriseInnerLoops, Form::Normal};

Tiling kfe::schedule::tilingForCPU(const LaneChoice &Lanes, Blocking Allowed) {
  Tiling Plan = vectorTiling(Lanes, Allowed);
  if (Lanes.Interior.uses(HoistRows))
    Plan.Tiles.back().Steps =
        Lanes.General.thenAnyOf(VectoriseInnerLoops()).recipe();
  return Plan;
}
