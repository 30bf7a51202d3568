// OpenCL C names a vector's lanes only by constants. A variable lane is written
// with a select, and read through a private array.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"

using namespace llvm;

namespace kfe::legalise {

static Value *extract(IRBuilderBase &B, Value *Vector, Value *Index) {
  Type *Element = Vector->getType()->getScalarType();
  unsigned Lanes = laneCount(Vector->getType());
  if (!isLegalType(Vector->getType())) {
    Value *Chosen = B.CreateExtractElement(Vector, uint64_t{0});
    for (unsigned Lane : seq(1U, Lanes))
      Chosen = B.CreateSelect(B.CreateICmpEQ(Index, B.getInt32(Lane)),
                              B.CreateExtractElement(Vector, Lane), Chosen);
    return Chosen;
  }
  if (Element->isIntegerTy(1))
    return B.CreateIsNotNull(extract(
        B, B.CreateSExt(Vector, Vector->getType()->getWithNewBitWidth(32)),
        Index));
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  Value *Array = IRBuilder<>(&Entry, Entry.begin())
                     .CreateAlloca(Vector->getType(), nullptr, "lanes");
  B.CreateStore(Vector, Array);
  // A lane that does not exist gives poison, and must not be a wild read.
  Index = B.CreateAnd(B.CreateFreeze(Index), Lanes - 1);
  return B.CreateLoad(Element, B.CreateGEP(Element, Array, Index));
}

static Expected<Value *> lower(Instruction &I, IRBuilderBase &B) {
  if (!isa<ExtractElementInst, InsertElementInst>(I))
    return nullptr;
  Value *Vector = I.getOperand(0);
  Use &Index = I.getOperandUse(I.getNumOperands() - 1);
  unsigned Lanes = laneCount(Vector->getType());
  if (const auto *Known = dyn_cast<ConstantInt>(Index)) {
    if (Known->uge(Lanes))
      return PoisonValue::get(I.getType());
    Index = B.getInt64(Known->getZExtValue());
    return nullptr;
  }
  Value *Lane = B.CreateZExtOrTrunc(Index, B.getInt32Ty());
  if (isa<ExtractElementInst>(I))
    return extract(B, Vector, Lane);
  Value *IsLane = B.CreateICmpEQ(B.CreateVectorSplat(Lanes, Lane),
                                 laneNumbers(I.getContext(), Lanes));
  return B.CreateSelect(IsLane, B.CreateVectorSplat(Lanes, I.getOperand(1)),
                        Vector);
}

Error lowerVariableLanes(Module &M) { return rewrite(M, lower); }

} // namespace kfe::legalise
