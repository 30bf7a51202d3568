// Removes what does not bear on a kernel's result: unreachable functions and
// blocks, unused globals, and hints to the optimiser.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace kfe::legalise {

static void dropUnreachedFunctions(Module &M) {
  SetVector<Function *> Reached;
  for (Function &F : M)
    if (isKernel(F))
      Reached.insert(&F);
  for (size_t N = 0; N < Reached.size(); ++N) {
    if (!Reached[N]->isDeclaration())
      EliminateUnreachableBlocks(*Reached[N]);
    for (Instruction &I : instructions(*Reached[N]))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Call->getCalledFunction())
          Reached.insert(Callee);
  }
  for (Function &F : M)
    if (!Reached.contains(&F))
      F.deleteBody();
}

static Expected<Value *> dropHint(Instruction &I, IRBuilderBase &B) {
  if (isa<UnreachableInst>(I)) {
    Type *Result = I.getFunction()->getReturnType();
    return Result->isVoidTy() ? B.CreateRetVoid()
                              : B.CreateRet(PoisonValue::get(Result));
  }
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  switch (Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic) {
  case Intrinsic::assume:
  case Intrinsic::donothing:
  case Intrinsic::experimental_noalias_scope_decl:
  case Intrinsic::fake_use:
  case Intrinsic::invariant_end:
  case Intrinsic::lifetime_end:
  case Intrinsic::lifetime_start:
  case Intrinsic::sideeffect:
  case Intrinsic::stackrestore:
  case Intrinsic::var_annotation:
    return &I;
  case Intrinsic::invariant_start:
  case Intrinsic::is_constant:
  case Intrinsic::stacksave:
    return Constant::getNullValue(I.getType());
  case Intrinsic::annotation:
  case Intrinsic::arithmetic_fence:
  case Intrinsic::canonicalize:
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::ptr_annotation:
  case Intrinsic::strip_invariant_group:
    return Call->getArgOperand(0);
  default:
    return nullptr;
  }
}

Error prune(Module &M) {
  dropUnreachedFunctions(M);
  if (Error Failure = rewrite(M, dropHint))
    return Failure;
  for (Function &F : M)
    removeDeadCode(F);
  for (GlobalVariable &Object : make_early_inc_range(M.globals())) {
    Object.removeDeadConstantUsers();
    if (Object.use_empty())
      Object.eraseFromParent();
  }
  return Error::success();
}

} // namespace kfe::legalise
