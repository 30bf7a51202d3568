// A work-group shares a body whose inner loops are all long and independent.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/gpu/GroupWork.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Normalise.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinCount = 64;
constexpr unsigned MaxSharedLoops = 8, MaxReductions = 2;

/// Returns the memory cost of the loop once shared, if it could be.
static std::optional<double> share(Loop &L, Function &F,
                                   const Environment &Env) {
  Optimiser &Passes = Env.Passes;
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE);
  if (!Inner || Inner->hasOrderedSum() || expectedCount(L, SE) < MinCount ||
      Inner->Reductions.size() > MaxReductions)
    return std::nullopt;
  OutlinedLoop Outlined = outline(*Inner);
  if (!normalise(*Outlined.Iteration, Passes))
    return std::nullopt;
  double Cost =
      expectedCount(L, SE) *
      estimateCost(LaneShapes(*Outlined.Iteration, 0), Env.Device, Passes)
          .Memory;
  shareLoop(*Inner, Outlined, SE, sharingItems(Env.Device));
  Passes.forget(F);
  return Cost;
}

static bool shareInnerLoops(Body &Subject, const Step &,
                            const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  SmallVector<BasicBlock *> Headers;
  for (Loop *L : Passes.get<LoopAnalysis>(F))
    Headers.push_back(L->getHeader());
  if (Headers.empty() || Headers.size() > MaxSharedLoops ||
      hasSectionReduction(F) || any_of(instructions(F), IsaPred<AllocaInst>))
    return false;
  SmallVector<Instruction *> Writes;
  for (Instruction &I : instructions(F))
    if (addressUse(I) && I.mayWriteToMemory() &&
        !Passes.get<LoopAnalysis>(F).getLoopFor(I.getParent()))
      Writes.push_back(&I);
  if (!all_of(Writes, std::mem_fn(&Instruction::use_empty)))
    return false;

  Subject.Estimate = {};
  for (BasicBlock *Header : Headers) {
    std::optional<double> Cost =
        share(*Passes.get<LoopAnalysis>(F).getLoopFor(Header), F, Env);
    if (!Cost)
      return false;
    Subject.Estimate.Memory += *Cost;
  }
  for (Instruction *Write : Writes)
    leaveToFirstItem(*Write);
  finishSharing(F);
  return true;
}

const Transformation kfe::schedule::ShareInnerLoops{
    "share-inner-loops", shareInnerLoops, Form::Normal};
