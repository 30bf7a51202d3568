// CPUs have no instruction that divides vectors of integers, and dividing lane
// by lane is slower than scalar code.
//
// One scalar division gives m = (2^32 - 1) / d, which is at least 2^32 / d - 1.
// So for any a below 2^32, the high half of a * m is a / d or one less, and the
// remainder tells which. Signed operands are divided as magnitudes.

#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe::schedule;

static bool isQuotient(const Instruction &I) {
  return is_contained({Instruction::SDiv, Instruction::UDiv}, I.getOpcode());
}

/// The result cannot trap, even for a divisor of 0.
static Value *divideLanes(IRBuilderBase &IR, const Instruction &I,
                          Value *Dividends, Value *Divisor) {
  unsigned Opcode = I.getOpcode();
  bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  bool IsQuotient = isQuotient(I);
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

static bool share(Instruction &I) {
  if (!I.isIntDivRem() || !I.getType()->isVectorTy() ||
      !I.getType()->isIntOrIntVectorTy(32))
    return false;
  // Lanes that are masked off divide by 1.
  Value *Dividends = I.getOperand(0), *Divisors = nullptr, *Mask = nullptr;
  if (!match(I.getOperand(1),
             m_Select(m_Value(Mask), m_Value(Divisors), m_One()))) {
    Divisors = I.getOperand(1);
    Mask = nullptr;
  }
  // LLVM deals with constants.
  Value *Divisor = getSplatValue(Divisors);
  if (!Divisor || isa<Constant>(Divisor))
    return false;
  IRBuilder<> IR(&I);
  Value *Result = divideLanes(IR, I, Dividends, Divisor);
  if (Mask)
    Result = IR.CreateSelect(
        Mask, Result,
        isQuotient(I) ? Dividends : Constant::getNullValue(I.getType()));
  I.replaceAllUsesWith(Result);
  I.eraseFromParent();
  return true;
}

static bool shareDivisors(Body &Subject, const Step &, const Environment &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(*Subject.F)))
    Changed |= share(I);
  return Changed;
}

const Transformation kfe::schedule::ShareDivisors{"share-divisors",
                                                  shareDivisors, Form::Any};
