// Lowers the question whether any or all lanes of a mask are on, which LLVM
// also asks by casting the mask to an integer. OpenCL C's any() and all() cost
// pocl a branch for each pair of lanes, so a helper reads the mask as one
// integer, with a byte for each lane. Other casts between masks and integers
// are lowered too.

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

static Function *defineAny(Module &M, Type *Mask) {
  unsigned Lanes = laneCount(Mask);
  Function *F = createHelper(
      M, "any_of" + Twine(Lanes),
      FunctionType::get(Mask->getScalarType(), Mask, false), {"mask"});
  F->setDoesNotAccessMemory();
  IRBuilder<> B(&F->getEntryBlock());
  Value *On = F->getArg(0);
  if (Lanes > 8) {
    Lanes /= 2;
    auto [Low, High] = halves(B, On);
    On = B.CreateOr(Low, High);
  }
  Value *Bytes = B.CreateSExt(On, On->getType()->getWithNewBitWidth(8));
  Value *Word = B.CreateBitCast(Bytes, B.getIntNTy(8 * Lanes));
  B.CreateRet(B.CreateIsNotNull(callBuiltin(
      B, {AnyLane, Signature::Signed}, B.getInt32Ty(),
      {B.CreateSExt(On, On->getType()->getWithNewBitWidth(32)), Word})));
  return F;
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
  DenseMap<Type *, Function *> Helpers;
  return rewrite(M, [&](Instruction &I, IRBuilderBase &B) -> Expected<Value *> {
    Value *Mask = nullptr;
    bool All =
        match(&I, m_Intrinsic<Intrinsic::vector_reduce_and>(m_Value(Mask)));
    if ((!All &&
         !match(&I, m_Intrinsic<Intrinsic::vector_reduce_or>(m_Value(Mask)))) ||
        !isMask(Mask->getType()) || laneCount(Mask->getType()) == 1 ||
        !isPowerOf2_32(laneCount(Mask->getType())))
      return packBits(I, B);
    if (All)
      Mask = B.CreateNot(Mask);
    while (!isLegalType(Mask->getType())) {
      auto [Low, High] = halves(B, Mask);
      Mask = B.CreateOr(Low, High);
    }
    Function *&Any = Helpers[Mask->getType()];
    if (!Any)
      Any = defineAny(M, Mask->getType());
    Value *Found = B.CreateCall(Any, Mask);
    return All ? B.CreateNot(Found) : Found;
  });
}

} // namespace kfe::legalise
