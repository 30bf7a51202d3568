#include "pass/schedule/analyse/Form.h"
#include "pass/ir/Iteration.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

bool kfe::schedule::isNormalAddress(const Value *Address) {
  const auto *Indexed = dyn_cast<GetElementPtrInst>(Address);
  return isa<Argument, AllocaInst>(Address) ||
         (Indexed && isa<Argument, AllocaInst>(Indexed->getPointerOperand()) &&
          Indexed->getNumIndices() == 1 &&
          Indexed->getOperand(1)->getType()->isIntegerTy(64));
}

bool kfe::schedule::hasSimpleLoops(Function &F) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Exit = L->getUniqueExitBlock();
    if (!L->isLoopSimplifyForm() || !L->isLCSSAForm(Dominators) || !Exit ||
        Loops.getLoopFor(Exit) != L->getParentLoop() ||
        any_of(predecessors(Exit),
               [&](BasicBlock *From) { return Loops.getLoopFor(From) != L; }))
      return false;
  }
  auto EndsOddly = [](BasicBlock &Block) {
    return !isa<BranchInst, ReturnInst>(Block.getTerminator());
  };
  auto Returns = [](BasicBlock &Block) { return succ_empty(&Block); };
  return none_of(F, EndsOddly) && count_if(F, Returns) == 1 &&
         !is_contained(returnedState(F), nullptr);
}

bool kfe::schedule::isNormal(Function &F) {
  return hasSimpleLoops(F) && all_of(instructions(F), [](Instruction &I) {
           if (I.getType()->isVectorTy())
             return false;
           if (auto *Call = dyn_cast<CallInst>(&I))
             return Call->getCalledFunction()->isDeclaration();
           return !addressUse(I) || isNormalAddress(*addressUse(I));
         });
}
