// A driver's vector `pow` is slow on a CPU. The expansion is in builtins/libc.

#include "pass/builtins/Builtins.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Each adds fifty to eighty instructions, and a branch.
constexpr size_t MaxPowers = 8;

static bool expandPowers(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  SmallVector<CallInst *> Powers;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<IntrinsicInst>(&I))
      if (Call->getIntrinsicID() == Intrinsic::pow &&
          (I.getType()->isFloatTy() || I.getType()->isDoubleTy()))
        Powers.push_back(Call);
  if (Powers.empty() || Powers.size() > MaxPowers)
    return false;
  for (CallInst *Call : Powers) {
    Function *InLibrary = Function::Create(
        Call->getFunctionType(), GlobalValue::ExternalLinkage,
        Call->getType()->isFloatTy() ? "kfe_pow_float" : "kfe_pow_double",
        F.getParent());
    Call->setCalledFunction(InLibrary);
    expandLibraryCall(*Call);
    InLibrary->eraseFromParent();
  }
  return normalise(F, Env.Passes);
}

const Transformation kfe::schedule::ExpandPowers{"expand-powers", expandPowers,
                                                 Form::Normal};
