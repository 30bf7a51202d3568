// Moves the steps of a loop's counters to the end of its body, the tested one
// last. There a counter's old value is dead, so the step can be `i++`.

#include "backend/legalise/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace kfe::legalise {

/// Moves \p I to just before its first user in its block, or before \p End.
static void sink(Instruction &I, Instruction *End) {
  for (User *U : I.users()) {
    auto *Reader = cast<Instruction>(U);
    if (Reader->getParent() == I.getParent() && !isa<PHINode>(Reader) &&
        Reader->comesBefore(End))
      End = Reader;
  }
  I.moveBefore(End->getIterator());
}

static void sinkIn(const Loop &L, LoopInfo &Loops) {
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch)
    return;
  Instruction *End = Latch->getTerminator();
  ICmpInst *Test = L.getLatchCmpInst();
  if (Test && Test->getParent() == Latch && Test->hasOneUse()) {
    sink(*Test, End);
    End = Test;
  }
  SmallVector<Instruction *> Steps;
  for (PHINode &Phi : L.getHeader()->phis()) {
    auto *Step = dyn_cast<Instruction>(Phi.getIncomingValueForBlock(Latch));
    if (isa_and_present<BinaryOperator, GetElementPtrInst>(Step) &&
        Step->getParent() == Latch && all_of(Step->operands(), [&](Value *V) {
          return V == &Phi || L.isLoopInvariant(V);
        }))
      Steps.push_back(Step);
  }
  // A test of a counter's old value has to come before its step.
  if (End == Test && any_of(Steps, [&](Instruction *Step) {
        return isa<PHINode>(Step->getOperand(0)) &&
               is_contained(Test->operands(), Step->getOperand(0));
      })) {
    BasicBlock *Back = SplitEdge(Latch, L.getHeader(), nullptr, &Loops);
    for (Instruction *Step : Steps)
      if (Step->hasOneUse())
        Step->moveBefore(Back->getTerminator()->getIterator());
    return;
  }
  for (bool Tested : {false, true})
    for (Instruction *Step : Steps)
      if (is_contained(End->operands(), Step) == Tested)
        sink(*Step, End);
}

Error sinkSteps(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    DominatorTree Dominators(F);
    LoopInfo Loops(Dominators);
    for (const Loop *L : Loops.getLoopsInPreorder())
      sinkIn(*L, Loops);
  }
  return Error::success();
}

} // namespace kfe::legalise
