#include "pass/check/Steering.h"
#include "pass/schedule/Iteration.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe::schedule;

DenseSet<const Value *> kfe::findSteering(Function &F) {
  SmallVector<Value *> Work;
  for (Instruction &I : instructions(F))
    if (Use *Address = addressUse(I))
      Work.push_back(*Address);
    else if (isa<BranchInst>(I) ||
             (I.isIntDivRem() && !isa<Constant>(I.getOperand(1))))
      Work.push_back(&I);

  DenseSet<const Value *> Steering;
  DenseSet<const Value *> SeenArrays;
  while (!Work.empty()) {
    auto *I = dyn_cast<Instruction>(Work.pop_back_val());
    if (!I || !Steering.insert(I).second)
      continue;
    append_range(Work, I->operand_values());
    // What comes out of a private array is whatever went in.
    if (Use *Address = addressUse(*I))
      if (Value *Array = getUnderlyingObject(*Address, /*MaxLookup=*/0);
          isa<AllocaInst>(Array) && SeenArrays.insert(Array).second)
        append_range(Work, accessesOf(*Array));
  }
  return Steering;
}
