#include "pass/analyse/Work.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/ir/Operations.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include <cmath>

using namespace llvm;
using namespace kfe;

/// The iterations of a loop of which nothing is known.
constexpr uint64_t Guess = 16;

namespace {
class Estimator {
public:
  Estimator(const ParallelLoop &Parallel, IntervalBuilder &Math)
      : Copy(*Parallel.Copy), Loops(Parallel.Loops), Math(Math),
        SE(Copy.get<ScalarEvolutionAnalysis>()) {}

  Value *workOf(Loop &L);

private:
  /// These give how often \p L typically runs, as an i64, or else null.
  Value *countHalfway(Loop &L);
  Value *countByRange(Loop &L);

  ScratchLoop &Copy;
  const Nest &Loops;
  IntervalBuilder &Math;
  ScalarEvolution &SE;
  /// The middle iteration of each loop so far.
  LoopToScevMapT MiddleIterations;
};
} // namespace

/// Unlike LLVM's maximum count, this never falls back on the range of a type.
static const SCEV *earliestCountedExit(const Loop &L, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  SmallVector<const SCEV *> Counts;
  for (BasicBlock *Block : Exiting)
    if (const SCEV *Count = SE.getExitCount(&L, Block);
        !isa<SCEVCouldNotCompute>(Count))
      Counts.push_back(Count);
  return Counts.empty() ? nullptr : SE.getUMinFromMismatchedTypes(Counts);
}

/// This suits triangles, blocks and windows alike.
Value *Estimator::countHalfway(Loop &L) {
  const SCEV *Count = earliestCountedExit(L, SE);
  if (!Count)
    return nullptr;
  Count = SCEVLoopAddRecRewriter::rewrite(Count, MiddleIterations, SE);
  SCEVExpander Expander(SE, "typical");
  Instruction *Launch = &*Math.IR.GetInsertPoint();
  if (!Expander.isSafeToExpandAt(Count, Launch))
    return nullptr;
  // An int that is negative is the count of a loop which its guard skips.
  Value *Wide = Math.IR.CreateIntCast(
      Math.IR.CreateFreeze(Expander.expandCodeFor(Count, nullptr, Launch)),
      Math.IR.getInt64Ty(),
      /*isSigned=*/SE.getTypeSizeInBits(Count->getType()) >= 32);
  return Math.max(Wide, Math.IR.getInt64(1));
}

/// A counter covers half of its range on average.
Value *Estimator::countByRange(Loop &L) {
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (!Loops.inductionOf(Phi))
      continue;
    Interval Range =
        IndexRanges(Copy.FAM, Loops, Math, *L.getLoopLatch()).rangeOf(&Phi);
    if (!Math.isUnbounded(Range))
      return Math.extend(
          Math.shiftRight(
              Math.max(Math.subtract(Range.High, Range.Low), Math.wide(2)), 1),
          64);
  }
  return nullptr;
}

Value *Estimator::workOf(Loop &L) {
  const auto *Found = Loops.Counted.find(&L);
  Value *Count =
      Found != Loops.Counted.end() ? Found->second.Count : countHalfway(L);
  if (!Count)
    Count = countByRange(L);
  if (!Count)
    Count = Math.IR.getInt64(Guess);
  MiddleIterations[&L] = SE.getSCEV(Math.IR.CreateLShr(Count, 1));

  double Own = 0;
  for (BasicBlock *Block : L.blocks())
    if (Copy.get<LoopAnalysis>().getLoopFor(Block) == &L)
      for (Instruction &I : *Block)
        Own += isMarker(&I) ? 0 : workOfOne(I);
  Value *Body = ConstantFP::get(Math.IR.getDoubleTy(), Own);
  for (Loop *Inner : L)
    Body = Math.IR.CreateFAdd(Body, workOf(*Inner));
  return Math.IR.CreateFMul(Body, Math.IR.CreateSIToFP(Count, Body->getType()));
}

Value *kfe::estimateWork(const ParallelLoop &Parallel, IntervalBuilder &Math) {
  return Estimator(Parallel, Math).workOf(Parallel.Loops.outermost());
}

double kfe::roughWork(Function &F, unsigned OuterLoops) {
  constexpr double RuntimeCall = 200;
  const DominatorTree Dominators(F);
  const LoopInfo Loops(Dominators);
  double Work = 0;
  for (BasicBlock &Block : F)
    for (Instruction &I : Block)
      Work += (calleeName(I).starts_with("kfe_") ? RuntimeCall : workOfOne(I)) *
              std::pow(Guess, OuterLoops + Loops.getLoopDepth(&Block));
  return Work;
}
