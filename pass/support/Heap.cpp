#include "pass/support/Heap.h"
#include "pass/support/Functions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;

/// A definition is the program's own allocator, which may do anything.
static bool callsLibrary(const Value &V, ArrayRef<StringRef> Names) {
  const auto *Call = dyn_cast<CallBase>(&V);
  return Call && !Call->arg_empty() && Call->getCalledFunction() &&
         Call->getCalledFunction()->isDeclaration() &&
         is_contained(Names, kfe::calleeName(V));
}

bool kfe::allocatesBlock(const Value &V) {
  return callsLibrary(V, {"malloc", "calloc", "aligned_alloc", "_Znwm", "_Znam",
                          "_ZnwmSt11align_val_t", "_ZnamSt11align_val_t"}) &&
         V.getType()->isPointerTy();
}

bool kfe::freesBlock(const Value &V) {
  return callsLibrary(V, {"free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm",
                          "_ZdlPvSt11align_val_t", "_ZdaPvSt11align_val_t",
                          "_ZdlPvmSt11align_val_t", "_ZdaPvmSt11align_val_t"});
}

bool kfe::isNullTest(const User *U) {
  using namespace PatternMatch;
  return isa<PtrToIntInst>(U) && all_of(U->users(), [](const User *Test) {
           return match(Test,
                        m_SpecificICmp(ICmpInst::ICMP_NE, m_Value(), m_Zero()));
         });
}

Value *kfe::bytesOf(Instruction &Allocation, IRBuilderBase &Builder) {
  auto Operand = [&](unsigned Index) {
    return Builder.CreateZExtOrTrunc(Allocation.getOperand(Index),
                                     Builder.getInt64Ty());
  };
  if (auto *Variable = dyn_cast<AllocaInst>(&Allocation))
    return Builder.CreateMul(
        Operand(0), Builder.getInt64(Variable->getDataLayout().getTypeAllocSize(
                        Variable->getAllocatedType())));
  if (calleeName(Allocation) == "calloc")
    return Builder.CreateMul(Operand(0), Operand(1));
  return Operand(calleeName(Allocation) == "aligned_alloc");
}
