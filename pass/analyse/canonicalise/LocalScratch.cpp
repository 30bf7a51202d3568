#include "pass/analyse/canonicalise/LocalScratch.h"
#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;

/// Whether a marker or an exit has an address in \p Variable.
static bool isKnownOutside(const Value &Variable, const ScratchLoop &Copy) {
  return any_of(instructions(*Copy.F), [&](const Instruction &I) {
    return !Copy.loop()->contains(&I) && !isa<GetElementPtrInst>(I) &&
           any_of(I.operand_values(), [&](const Value *Operand) {
             return Operand->getType()->isPointerTy() &&
                    is_contained(objectsOf(Operand), &Variable);
           });
  });
}

bool kfe::privatiseLocals(ScratchLoop &Copy) {
  if (!Copy.Host.Clauses.IsTentative || !Copy.loop())
    return false;
  bool Changed = false;
  for (auto [LiveIn, Parameter] : zip(Copy.LiveIns, Copy.F->args())) {
    auto *Variable = dyn_cast<AllocaInst>(LiveIn);
    if (!Variable || !Variable->isStaticAlloca() || Parameter.use_empty() ||
        !all_of(Variable->users(), [&](User *U) {
          auto *I = cast<Instruction>(U);
          return I->isLifetimeStartOrEnd() || Copy.Host.Sequential->contains(I);
        }))
      continue;
    Value *Bytes = ConstantInt::get(
        Type::getInt64Ty(Variable->getContext()),
        *Variable->getAllocationSize(Variable->getDataLayout()));
    if (isKnownOutside(Parameter, Copy) ||
        mayReadUnwritten(*Copy.loop(), Parameter, *Bytes, Copy.FAM))
      continue;
    Instruction *Own = Variable->clone();
    Own->insertBefore(Copy.F->getEntryBlock().begin());
    Own->takeName(&Parameter);
    Parameter.replaceAllUsesWith(Own);
    Copy.invalidate();
    Changed = true;
  }
  return Changed;
}
