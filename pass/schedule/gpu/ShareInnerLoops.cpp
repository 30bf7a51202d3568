// The work-items take turns at the iterations of each independent inner loop,
// so their accesses coalesce, and fold its reductions with a tree. They all run
// the rest of the body alike, except that only the first stores. Barriers keep
// each write apart from the others' reads.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/emit/GroupState.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/support/Functions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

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
  replaceLoop(*Inner, SE, [&](Emitter &B, Value *Count, const Values &Start) {
    TileCaller Caller(B, *Outlined.Iteration, Start, Outlined.liveIns());
    Value *Item = B.query("local_id", 0), *Size = B.query("local_size", 0);
    B.barrier();
    B.loop(Item, Count, Size, "step",
           [&](Value *Index) { Caller.call(Index); });
    Values Total = foldAcrossGroup(B, *Outlined.Iteration, Caller.total(), Item,
                                   Size, sharingItems(Env.Device));
    B.barrier();
    return Total;
  });
  Passes.forget(F);
  return Cost;
}

static void leaveToFirstItem(Instruction &Write) {
  Emitter B(Write.getContext());
  B.SetInsertPoint(&Write);
  B.barrier();
  Instruction *Then = SplitBlockAndInsertIfThen(
      B.CreateIsNull(B.query("local_id", 0)), &Write, false);
  B.SetInsertPoint(&Write);
  B.barrier();
  Write.moveBefore(Then->getIterator());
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
  // It would let LLVM move accesses across the barriers.
  for (Argument &Array : F.args())
    Array.removeAttr(Attribute::NoAlias);
  inlineAllCalls(F);
  return true;
}

const Transformation kfe::schedule::ShareInnerLoops{
    "share-inner-loops", shareInnerLoops, Form::Normal};
