// Turns a product and a sum that may be contracted into llvm.fmuladd, the one
// form that the printer lets the device fuse.

#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe::legalise {

static Expected<Value *> fuse(Instruction &I, IRBuilderBase &B) {
  bool Subtracts = I.getOpcode() == Instruction::FSub;
  if ((!Subtracts && I.getOpcode() != Instruction::FAdd) ||
      !I.hasAllowContract())
    return nullptr;
  for (unsigned Side : {0, 1}) {
    Value *Left = nullptr, *Right = nullptr;
    auto *Product = dyn_cast<Instruction>(I.getOperand(Side));
    if (!Product ||
        !match(Product, m_OneUse(m_FMul(m_Value(Left), m_Value(Right)))) ||
        !Product->hasAllowContract())
      continue;
    Value *Addend = I.getOperand(1 - Side);
    if (Subtracts) {
      Value *&Negated = Side == 0 ? Addend : Left;
      Negated = B.CreateFNeg(Negated);
    }
    return B.CreateIntrinsic(Intrinsic::fmuladd, I.getType(),
                             {Left, Right, Addend});
  }
  return nullptr;
}

Error formMultiplyAdds(Module &M) { return rewrite(M, fuse); }

} // namespace kfe::legalise
