// Schoolbook division with 32-bit digits (Knuth's algorithm D). LLVM's own
// expansion takes a loop step per bit, which is slow, and which some drivers
// cut short.

#include "backend/legalise/LongDivision.h"

using namespace llvm;

namespace kfe::legalise {

/// Divides High:Digit by Divisor, whose top bit is set. High is the smaller,
/// and becomes the remainder.
static Value *nextDigit(IRBuilderBase &B, Value *&High, Value *Digit,
                        Value *Divisor) {
  Value *Top = B.CreateLShr(Divisor, 32),
        *Bottom = B.CreateAnd(Divisor, UINT32_MAX);
  // The guess is at most two too high, and its product with Bottom fits.
  Value *Guess = B.CreateUDiv(High, Top);
  Value *Has = B.CreateOr(
      B.CreateShl(B.CreateSub(High, B.CreateMul(Guess, Top)), 32), Digit);
  Value *Needs = B.CreateMul(Guess, Bottom);
  Value *IsOver = B.CreateICmpUGT(Needs, Has);
  Value *IsTwoOver = B.CreateICmpUGT(B.CreateSub(Needs, Has), Divisor);
  Value *Excess = B.CreateSelect(
      IsOver, B.CreateSelect(IsTwoOver, B.getInt64(2), B.getInt64(1)),
      B.getInt64(0));
  High = B.CreateAdd(B.CreateSub(Has, Needs), B.CreateMul(Excess, Divisor));
  return B.CreateSub(Guess, Excess);
}

static Value *unsignedQuotient(IRBuilderBase &B, Value *X, Value *Y) {
  Type *Word = B.getInt64Ty(), *Wide = B.getInt128Ty();
  auto Low = [&](Value *V) { return B.CreateTrunc(V, Word); };
  auto High = [&](Value *V) { return Low(B.CreateLShr(V, 64)); };
  auto Widen = [&](Value *V) { return B.CreateZExt(V, Wide); };

  Value *IsShort = B.CreateIsNull(High(Y));
  Value *Leading = B.CreateSelect(IsShort, Low(Y), High(Y));
  Value *Shift =
      B.CreateBinaryIntrinsic(Intrinsic::ctlz, Leading, B.getFalse());
  Value *Shifted = B.CreateShl(Y, Widen(Shift));
  Value *Divisor = B.CreateSelect(IsShort, Low(Shifted), High(Shifted));

  // Either way, what is left to divide has a quotient of one word: a short
  // divisor takes the high word first, and a long one meets half of X.
  Value *Upper = B.CreateUDiv(High(X), Leading);
  Value *Rest =
      B.CreateSub(X, B.CreateShl(Widen(B.CreateMul(Upper, Leading)), 64));
  Rest = B.CreateSelect(IsShort, B.CreateShl(Rest, Widen(Shift)),
                        B.CreateLShr(X, 1));
  Value *Left = High(Rest);
  Value *First = nextDigit(B, Left, B.CreateLShr(Low(Rest), 32), Divisor);
  Value *Second =
      nextDigit(B, Left, B.CreateAnd(Low(Rest), UINT32_MAX), Divisor);
  Value *Lower = B.CreateOr(B.CreateShl(First, 32), Second);
  Value *ByShort = B.CreateOr(B.CreateShl(Widen(Upper), 64), Widen(Lower));

  // A long divisor's top word alone gives the quotient, or one more.
  Value *Guess = B.CreateLShr(Lower, B.CreateSub(B.getInt64(63), Shift));
  Guess =
      Widen(B.CreateSub(Guess, B.CreateZExt(B.CreateIsNotNull(Guess), Word)));
  Value *FitsAgain = B.CreateICmpUGE(B.CreateSub(X, B.CreateMul(Guess, Y)), Y);
  return B.CreateSelect(IsShort, ByShort, B.CreateAdd(Guess, Widen(FitsAgain)));
}

Value *divideLong(IRBuilderBase &B, Instruction &Division) {
  unsigned Opcode = Division.getOpcode();
  bool IsSigned = Opcode == Instruction::SDiv || Opcode == Instruction::SRem;
  Value *X = B.CreateIntCast(Division.getOperand(0), B.getInt128Ty(), IsSigned);
  Value *Y = B.CreateIntCast(Division.getOperand(1), B.getInt128Ty(), IsSigned);
  auto NegateIfNegative = [&](Value *Sign, Value *V) {
    return IsSigned ? B.CreateSelect(B.CreateIsNeg(Sign), B.CreateNeg(V), V)
                    : V;
  };
  Value *Dividend = NegateIfNegative(X, X), *Divisor = NegateIfNegative(Y, Y);
  Value *Result = NegateIfNegative(
      X, NegateIfNegative(Y, unsignedQuotient(B, Dividend, Divisor)));
  if (Opcode == Instruction::URem || Opcode == Instruction::SRem)
    Result = B.CreateSub(X, B.CreateMul(Result, Y));
  return B.CreateTrunc(Result, Division.getType());
}

} // namespace kfe::legalise
