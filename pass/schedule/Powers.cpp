#include "pass/schedule/Powers.h"
#include "pass/builtins/Builtins.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

/// Each adds some fifty instructions, and a branch.
constexpr size_t MaxPowers = 8;

bool kfe::schedule::expandPowers(Function &F) {
  SmallVector<CallInst *> Powers;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (Call->getIntrinsicID() == Intrinsic::pow && I.getType()->isFloatTy())
        Powers.push_back(Call);
  if (Powers.empty() || Powers.size() > MaxPowers)
    return false;
  Function *InLibrary = Function::Create(Powers.front()->getFunctionType(),
                                         GlobalValue::ExternalLinkage,
                                         "kfe_power_in_double", F.getParent());
  for (CallInst *Call : Powers) {
    Call->setCalledFunction(InLibrary);
    expandLibraryCall(*Call);
  }
  InLibrary->eraseFromParent();
  return true;
}
