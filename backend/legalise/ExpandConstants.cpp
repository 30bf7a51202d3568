// Turns constant expressions into instructions, so that later passes meet each
// operation in one form.

#include "backend/legalise/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"

using namespace llvm;

namespace kfe::legalise {

Error expandConstants(Module &M) {
  SetVector<Constant *> Seen;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      for (Value *Operand : I.operands())
        if (isa<ConstantExpr, ConstantAggregate>(Operand))
          Seen.insert(cast<Constant>(Operand));

  // What has to be computed: expressions, and aggregates that hold addresses.
  SmallVector<Constant *> Computed;
  for (size_t N = 0; N < Seen.size(); ++N) {
    Constant *C = Seen[N];
    if (isa<ConstantExpr>(C) || any_of(C->operands(), IsaPred<GlobalValue>))
      Computed.push_back(C);
    for (Value *Operand : C->operands())
      if (isa<ConstantExpr, ConstantAggregate>(Operand))
        Seen.insert(cast<Constant>(Operand));
  }
  convertUsersOfConstantsToInstructions(Computed, nullptr,
                                        /*RemoveDeadConstants=*/false,
                                        /*IncludeSelf=*/true);
  return Error::success();
}

} // namespace kfe::legalise
