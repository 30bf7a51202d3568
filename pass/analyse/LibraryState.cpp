#include "pass/analyse/LibraryState.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Refusal.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;

static bool callsMathLibrary(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return Call && Call->getType()->isFloatingPointTy() &&
           !is_contained({Intrinsic::fmuladd, Intrinsic::fma},
                         Call->getIntrinsicID()) &&
           !isMarker(Call);
  });
}

static bool isErrno(const Value *Address) {
  const auto *Call = dyn_cast_or_null<CallBase>(Address);
  return Call && Call->getCalledOperand()->getName() == "__errno_location";
}

/// Any other library call may change `errno`, so none can come in between.
static bool mayOverwriteErrno(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return isErrno(Store->getPointerOperand());
  const auto *Call = dyn_cast<CallBase>(&I);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && Callee->isDeclaration() && !Callee->isIntrinsic() &&
         !Callee->getName().starts_with("kfe") &&
         Callee->getName() != "perror" && !isErrno(Call) &&
         !Call->getType()->isFloatingPointTy();
}

/// A read of `errno` that \p L leads to, in its function or a caller; or null.
static const Instruction *findErrnoRead(const Loop &L) {
  SmallSetVector<const Instruction *, 16> Starts;
  Starts.insert(&L.getHeader()->front());
  for (size_t Next = 0; Next < Starts.size(); ++Next) {
    const Instruction *I = Starts[Next];
    for (; !I->isTerminator() && !mayOverwriteErrno(*I); I = I->getNextNode()) {
      const auto *Call = dyn_cast<CallInst>(I);
      if (isErrno(getLoadStorePointerOperand(I)) ||
          (Call && Call->getCalledOperand()->getName() == "perror"))
        return I;
    }
    if (mayOverwriteErrno(*I))
      continue;
    for (const BasicBlock *Successor : successors(I))
      Starts.insert(&Successor->front());
    if (!isa<ReturnInst>(I))
      continue;
    for (const User *U : I->getFunction()->users()) {
      if (const auto *Invoke = dyn_cast<InvokeInst>(U))
        Starts.insert(&Invoke->getNormalDest()->front());
      else if (const auto *Call = dyn_cast<CallInst>(U))
        Starts.insert(Call->getNextNode());
    }
  }
  return nullptr;
}

Error kfe::checkLibraryState(const ScratchLoop &Copy) {
  auto IsUsed = [&](StringRef Name) {
    const GlobalValue *Symbol = Copy.F->getParent()->getNamedValue(Name);
    return Symbol && !Symbol->use_empty();
  };
  for (StringRef Name : {"fetestexcept", "fegetexceptflag"})
    if (IsUsed(Name))
      return refuse(Reason::LibraryState, nullptr, Name);
  // With OpenMP these two would belong to some other thread.
  if (Copy.Host.isImported() || !callsMathLibrary(*Copy.F))
    return Error::success();
  if (IsUsed("signgam"))
    return refuse(Reason::LibraryState, nullptr, "signgam");
  if (const Instruction *Read = findErrnoRead(*Copy.Host.Sequential))
    return refuse(Reason::LibraryState, Read, "errno");
  return Error::success();
}
