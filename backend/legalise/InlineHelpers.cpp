// Inlines the calls that OpenCL C cannot make. The others stay calls.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace kfe::legalise {

static constexpr unsigned MaxInstructions = 500000;

static bool mayPointAtGlobal(const Value *V, bool Local) {
  if (!V->getType()->isPointerTy() ||
      (V->getType()->getPointerAddressSpace() == LocalSpace) != Local)
    return false;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(V, Objects, nullptr, /*MaxLookup=*/0);
  return any_of(Objects, IsaPred<GlobalVariable>);
}

static bool cannotBeCalled(const Function &F) {
  Type *Result = F.getReturnType();
  if (isKernel(F) || Result->isPointerTy() || !isLegalType(Result) ||
      any_of(F.args(), [](const Argument &Parameter) {
        return !isLegalType(Parameter.getType()) ||
               Parameter.hasPassPointeeByValueCopyAttr();
      }))
    return true;
  // Only a kernel can declare local memory.
  return any_of(instructions(F), [](const Instruction &I) {
    return any_of(I.operands(), [](const Value *Operand) {
      return isa<Constant>(Operand) && mayPointAtGlobal(Operand, true);
    });
  });
}

static Error inlineInto(Function &F) {
  SmallVector<CallBase *> Work;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Work.push_back(Call);
  size_t Size = F.getInstructionCount();
  while (!Work.empty()) {
    CallBase &Call = *Work.pop_back_val();
    const Function *Callee = Call.getCalledFunction();
    // A table's address space is about to change, and a parameter's cannot.
    if (Callee->isDeclaration() ||
        (!cannotBeCalled(*Callee) && none_of(Call.args(), [](const Value *V) {
          return mayPointAtGlobal(V, false);
        })))
      continue;
    Size += Callee->getInstructionCount();
    if (Size > MaxInstructions)
      return refuse(F, formatv("inlining would make over {0} instructions",
                               MaxInstructions));
    InlineFunctionInfo Info;
    InlineResult Result = InlineFunction(Call, Info, /*MergeAttributes=*/false,
                                         nullptr, /*InsertLifetime=*/false);
    if (!Result.isSuccess())
      return refuse(Call, Twine("cannot inline: ") + Result.getFailureReason());
    append_range(Work, Info.InlinedCallSites);
  }
  return Error::success();
}

Error inlineHelpers(Module &M) {
  CallGraph Calls(M);
  for (CallGraphNode *Node : to_vector(post_order(&Calls)))
    if (Function *F = Node->getFunction())
      if (Error Failure = inlineInto(*F))
        return Failure;
  return Error::success();
}

} // namespace kfe::legalise
