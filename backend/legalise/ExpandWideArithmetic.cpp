// Writes division and floating-point conversion of integers over 64 bits in
// shifts, sums and comparisons, which split-integers can take apart.

#include "backend/LegalIR.h"
#include "backend/legalise/LongDivision.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/Transforms/Utils/IntegerDivision.h"

using namespace llvm;

namespace kfe::legalise {

static bool isWide(const Type *T) {
  return T->isIntegerTy() && T->getIntegerBitWidth() > 64;
}

/// Converts the top 64 bits and scales them. Their lowest is set if any below
/// is, so that the one rounding goes the right way.
static Value *toFloat(IRBuilderBase &B, Value *X, Type *To) {
  Type *Wide = X->getType();
  Value *Zeros =
      B.CreateTrunc(B.CreateBinaryIntrinsic(Intrinsic::ctlz, X, B.getFalse()),
                    B.getInt32Ty());
  Value *Dropped = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, B.getInt32(Wide->getIntegerBitWidth() - 64), Zeros);
  Value *Shift = B.CreateZExt(Dropped, Wide);
  Value *Top = B.CreateLShr(X, Shift);
  Value *Inexact =
      B.CreateZExt(B.CreateICmpNE(B.CreateShl(Top, Shift), X), B.getInt64Ty());
  Top = B.CreateOr(B.CreateTrunc(Top, B.getInt64Ty()), Inexact);
  return callBuiltin(B, {"ldexp", Signature::Signed}, To,
                     {B.CreateUIToFP(Top, To), Dropped});
}

static Value *fromFloat(IRBuilderBase &B, Value *X, Type *Wide) {
  const fltSemantics &Format = X->getType()->getFltSemantics();
  unsigned Fraction = APFloat::semanticsPrecision(Format) - 1;
  unsigned Width = X->getType()->getScalarSizeInBits();
  Value *Bits = B.CreateBitCast(X, B.getIntNTy(Width));
  Value *Exponent = B.CreateLShr(
      B.CreateAnd(Bits, APInt::getSignedMaxValue(Width)), Fraction);
  Value *Shift = B.CreateSub(
      Exponent,
      B.getIntN(Width, APFloat::semanticsMaxExponent(Format) + Fraction));
  Value *Mantissa =
      B.CreateOr(B.CreateAnd(Bits, APInt::getLowBitsSet(Width, Fraction)),
                 APInt::getOneBitSet(Width, Fraction));
  Mantissa = B.CreateZExt(Mantissa, Wide);
  Value *Large = B.CreateShl(Mantissa, B.CreateZExt(Shift, Wide));
  Large = B.CreateSelect(B.CreateIsNeg(Bits), B.CreateNeg(Large), Large);
  Value *Small = B.CreateSExt(B.CreateFPToSI(X, B.getInt64Ty()), Wide);
  return B.CreateSelect(B.CreateIsNeg(Shift), Small, Large);
}

static Expected<Value *> expand(Instruction &I, IRBuilderBase &B) {
  Type *T = I.getType();
  if (I.isIntDivRem() && isWide(T)) {
    if (T->getIntegerBitWidth() <= 128)
      return divideLong(B, I);
    auto *Division = cast<BinaryOperator>(&I);
    if (is_contained({Instruction::UDiv, Instruction::SDiv},
                     Division->getOpcode()))
      expandDivision(Division);
    else
      expandRemainder(Division);
    return nullptr;
  }
  if (isa<FPToUIInst, FPToSIInst>(I) && isWide(T))
    return fromFloat(B, I.getOperand(0), T);
  if (!isa<UIToFPInst, SIToFPInst>(I) || !isWide(I.getOperand(0)->getType()))
    return nullptr;
  Value *X = I.getOperand(0);
  if (isa<UIToFPInst>(I))
    return toFloat(B, X, T);
  Value *Negative = B.CreateIsNeg(X);
  Value *Magnitude = toFloat(B, B.CreateSelect(Negative, B.CreateNeg(X), X), T);
  return B.CreateSelect(Negative, B.CreateFNeg(Magnitude), Magnitude);
}

Error expandWideArithmetic(Module &M) { return rewrite(M, expand); }

} // namespace kfe::legalise
