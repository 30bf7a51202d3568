// One scalar division gives m = (2^32 - 1) / d, which is at least 2^32 / d - 1.
// So for any a below 2^32, the high half of a * m is a / d or one less, and the
// remainder tells which. Signed operands are divided as magnitudes.

#include "pass/schedule/SharedDivisor.h"

using namespace llvm;

bool kfe::schedule::hasSharedDivisor(const Instruction &I,
                                     const LaneShapes &Shapes) {
  return I.isIntDivRem() && I.getType()->isIntegerTy(32) &&
         !isa<Constant>(I.getOperand(1)) && Shapes.isUniform(I.getOperand(1));
}

Value *kfe::schedule::divideLanes(IRBuilderBase &IR, const Instruction &I,
                                  Value *Dividends, Value *Divisor) {
  unsigned Opcode = I.getOpcode();
  bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  bool IsQuotient = Opcode == Instruction::SDiv || Opcode == Instruction::UDiv;
  auto *Narrow = cast<VectorType>(Dividends->getType());
  Type *Wide = VectorType::getExtendedElementVectorType(Narrow);
  auto Splat = [&](Value *V) {
    return IR.CreateVectorSplat(Narrow->getElementCount(), V);
  };
  auto Magnitude = [&](Value *V) {
    return IsSigned ? IR.CreateBinaryIntrinsic(Intrinsic::abs, V, IR.getFalse())
                    : V;
  };

  Value *D = IR.CreateBinaryIntrinsic(
      Intrinsic::umax, Magnitude(IR.CreateFreeze(Divisor)), IR.getInt32(1));
  Value *M = Splat(IR.CreateUDiv(IR.getInt32(UINT32_MAX), D));
  Value *A = Magnitude(Dividends), *Ds = Splat(D);
  Value *Product = IR.CreateMul(IR.CreateZExt(A, Wide), IR.CreateZExt(M, Wide));
  Value *Guess = IR.CreateTrunc(IR.CreateLShr(Product, 32), Narrow);
  Value *Rest = IR.CreateSub(A, IR.CreateMul(Guess, Ds));
  Value *Result =
      IsQuotient ? IR.CreateAdd(
                       Guess, IR.CreateZExt(IR.CreateICmpUGE(Rest, Ds), Narrow))
                 : IR.CreateBinaryIntrinsic(Intrinsic::umin, Rest,
                                            IR.CreateSub(Rest, Ds));
  if (!IsSigned)
    return Result;
  Value *Sign =
      IsQuotient ? IR.CreateXor(Dividends, Splat(Divisor)) : Dividends;
  return IR.CreateSelect(IR.CreateIsNeg(Sign), IR.CreateNeg(Result), Result,
                         I.getName());
}
