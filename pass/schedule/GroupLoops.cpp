// The work-items take turns at the iterations of each independent inner loop,
// so their accesses coalesce, and fold its reductions with a tree. They all run
// the rest of the body alike, except that only the first stores. Barriers keep
// each write apart from the others' reads.

#include "pass/schedule/GroupLoops.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/Cost.h"
#include "pass/schedule/Outline.h"
#include "pass/schedule/Prepare.h"
#include "pass/schedule/Sections.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinCount = 64, MinGain = 2;
constexpr unsigned MaxSharedLoops = 8, MaxReductions = 2;

/// Returns the memory cost of the loop once shared, if it could be.
static std::optional<double> share(Loop &L, Function &F, Optimiser &Passes) {
  ScalarEvolution &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE);
  if (!Inner || Inner->hasOrderedSum() || expectedCount(L, SE) < MinCount ||
      Inner->Reductions.size() > MaxReductions)
    return std::nullopt;
  OutlinedLoop Body = outline(*Inner);
  if (!normalise(*Body.Iteration, Passes))
    return std::nullopt;
  double Cost = expectedCount(L, SE) *
                estimateCost(LaneShapes(*Body.Iteration, 0), Passes).Memory;
  replaceLoop(*Inner, SE, [&](Emitter &B, Value *Count, const Values &Start) {
    TileCaller Caller(B, *Body.Iteration, Start, Body.liveIns());
    Value *Item = B.query("local_id", 0), *Size = B.query("local_size", 0);
    B.barrier();
    B.loop(Item, Count, Size, "step",
           [&](Value *Index) { Caller.call(Index); });
    Values Total = foldAcrossGroup(B, *Body.Iteration, Caller.total(), Item,
                                   Size, MaxSharingItems);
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

Function *kfe::schedule::shareInnerLoops(Function &Source, double CostAcross,
                                         Optimiser &Passes) {
  Function &F = *clone(Source);
  SmallVector<BasicBlock *> Headers;
  for (Loop *L : Passes.get<LoopAnalysis>(F))
    Headers.push_back(L->getHeader());
  if (Headers.empty() || Headers.size() > MaxSharedLoops ||
      hasSectionReduction(F) || any_of(instructions(F), IsaPred<AllocaInst>))
    return nullptr;
  SmallVector<Instruction *> Writes;
  for (Instruction &I : instructions(F))
    if (addressUse(I) && I.mayWriteToMemory() &&
        !Passes.get<LoopAnalysis>(F).getLoopFor(I.getParent()))
      Writes.push_back(&I);
  if (!all_of(Writes, std::mem_fn(&Instruction::use_empty)))
    return nullptr;

  double CostWithin = 0;
  for (BasicBlock *Header : Headers) {
    std::optional<double> Cost =
        share(*Passes.get<LoopAnalysis>(F).getLoopFor(Header), F, Passes);
    if (!Cost)
      return nullptr;
    CostWithin += *Cost;
  }
  if (CostWithin * MinGain >= CostAcross)
    return nullptr;
  for (Instruction *Write : Writes)
    leaveToFirstItem(*Write);
  // It would let LLVM move accesses across the barriers.
  for (Argument &Array : F.args())
    Array.removeAttr(Attribute::NoAlias);
  return &F;
}
