// LLVM asks whether any or all lanes are on by casting the mask to an integer.
// This restores the question, and packs the bits where they are really needed.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe::legalise {

static Expected<Value *> restoreTest(Instruction &I, IRBuilderBase &B) {
  Value *Mask = nullptr;
  CmpPredicate Predicate;
  const APInt *Bits = nullptr;
  if (!match(&I, m_ICmp(Predicate, m_BitCast(m_Value(Mask)), m_APInt(Bits))) ||
      !isMask(Mask->getType()) || I.getType()->isVectorTy() ||
      !ICmpInst::isEquality(Predicate) ||
      !(Bits->isZero() || Bits->isAllOnes()))
    return nullptr;
  Value *Test =
      Bits->isZero() ? B.CreateOrReduce(Mask) : B.CreateAndReduce(Mask);
  return (Predicate == ICmpInst::ICMP_EQ) == Bits->isZero() ? B.CreateNot(Test)
                                                            : Test;
}

static Expected<Value *> packBits(Instruction &I, IRBuilderBase &B) {
  if (!isa<BitCastInst>(I))
    return nullptr;
  Value *Source = I.getOperand(0);
  bool Packs = I.getType()->isIntegerTy();
  Type *Mask = Packs ? Source->getType() : I.getType();
  if (!isMask(Mask) || !isLegalType(Mask) ||
      !(Packs || Source->getType()->isIntegerTy()))
    return nullptr;
  SmallVector<uint32_t> Powers;
  for (unsigned Lane : seq(laneCount(Mask)))
    Powers.push_back(1U << Lane);
  Constant *Bits = ConstantDataVector::get(I.getContext(), Powers);
  if (Packs)
    return B.CreateTrunc(
        B.CreateOrReduce(B.CreateSelect(
            Source, Bits, Constant::getNullValue(Bits->getType()))),
        I.getType());
  return B.CreateIsNotNull(B.CreateAnd(
      B.CreateVectorSplat(Powers.size(), B.CreateZExt(Source, B.getInt32Ty())),
      Bits));
}

Error lowerMaskTests(Module &M) {
  if (Error Failure = rewrite(M, restoreTest))
    return Failure;
  return rewrite(M, packBits);
}

} // namespace kfe::legalise
