#include "pass/analyse/ranges/Intervals.h"

using namespace llvm;
using namespace kfe;

IntervalBuilder::IntervalBuilder(Instruction &Before, unsigned BoundBits)
    : IR(Before.getContext(), InstSimplifyFolder(Before.getDataLayout())),
      BoundBits(BoundBits) {
  assert((BoundBits == 64 || BoundBits == 128) && "no such bounds");
  IR.SetInsertPoint(&Before);
}

/// A constant is shared by all its uses, so it is judged by its size alone.
Value *IntervalBuilder::unboundedIf(bool IsUnbounded, Value *V) {
  constexpr unsigned UsefulBits = 29;
  auto *Number = dyn_cast<ConstantInt>(V);
  if (IsUnbounded &&
      (!Number || Number->getValue().getSignificantBits() > UsefulBits))
    Unbounded.insert(V);
  return V;
}

Value *IntervalBuilder::binary(Instruction::BinaryOps Opcode, Value *A,
                               Value *B) {
  assert(A->getType() == B->getType() && "operands of different widths");
  Value *Result = Made.lookup({Opcode, A, B});
  if (Result)
    return Result;
  Result = Made[{Opcode, A, B}] = IR.CreateBinOp(Opcode, A, B);
  if (Instruction::isCommutative(Opcode))
    Made[{Opcode, B, A}] = Result;
  return unboundedIf(isUnbounded({A, B}), Result);
}

Value *IntervalBuilder::add(Value *A, Value *B) {
  return binary(Instruction::Add, A, B);
}

Value *IntervalBuilder::subtract(Value *A, Value *B) {
  return binary(Instruction::Sub, A, B);
}

Value *IntervalBuilder::multiply(Value *A, Value *B) {
  return binary(Instruction::Mul, A, B);
}

Value *IntervalBuilder::shiftRight(Value *A, unsigned Bits) {
  return binary(Instruction::AShr, A, ConstantInt::get(A->getType(), Bits));
}

Value *IntervalBuilder::divide(Value *A, Value *B) {
  Value *Divisor = min(max(B, wide(1)), ofType(64).High);
  Value *Quotient = IR.CreateSDiv(IR.CreateTrunc(A, IR.getInt64Ty()),
                                  IR.CreateTrunc(Divisor, IR.getInt64Ty()));
  return unboundedIf(Unbounded.contains(A), extend(Quotient, BoundBits));
}

Value *IntervalBuilder::extend(Value *A, unsigned Bits, bool IsSigned) {
  Value *&Result = Made[{IsSigned ? Instruction::SExt : Instruction::ZExt, A,
                         IR.getInt32(Bits)}];
  if (!Result)
    Result = IR.CreateIntCast(A, IR.getIntNTy(Bits), IsSigned);
  return Result;
}

Value *IntervalBuilder::wide(int64_t Number) {
  return ConstantInt::getSigned(IR.getIntNTy(BoundBits), Number);
}

Value *IntervalBuilder::extremum(Intrinsic::ID Which, Value *A, Value *B) {
  Value *&Result = Made[{Instruction::OtherOpsEnd + Which, A, B}];
  if (!Result)
    Result = IR.CreateBinaryIntrinsic(Which, A, B);
  return Result;
}

Value *IntervalBuilder::min(Value *A, Value *B) {
  return extremum(Intrinsic::smin, A, B);
}

Value *IntervalBuilder::max(Value *A, Value *B) {
  return extremum(Intrinsic::smax, A, B);
}

Value *IntervalBuilder::isAtMost(Value *A, Value *B) {
  return IR.CreateICmpSLE(A, B);
}

Interval IntervalBuilder::exactly(Value *A) {
  return {extend(A, BoundBits), extend(A, BoundBits)};
}

Interval IntervalBuilder::of(const ConstantRange &Signed) {
  return {unboundedIf(true, IR.getInt(Signed.getSignedMin().sext(BoundBits))),
          unboundedIf(true, IR.getInt(Signed.getSignedMax().sext(BoundBits)))};
}

Interval IntervalBuilder::ofType(unsigned Bits, bool IsSigned) {
  ConstantRange All = ConstantRange::getFull(Bits);
  return of(IsSigned ? All : All.zeroExtend(Bits + 1));
}

Interval IntervalBuilder::add(Interval A, Interval B) {
  return {add(A.Low, B.Low), add(A.High, B.High)};
}

Interval IntervalBuilder::multiply(Interval A, Interval B) {
  if (B.Low != B.High)
    return unite(multiply(A, {B.Low, B.Low}), multiply(A, {B.High, B.High}));
  Value *First = multiply(A.Low, B.Low), *Second = multiply(A.High, B.Low);
  if (auto *Factor = dyn_cast<ConstantInt>(B.Low))
    return Factor->isNegative() ? Interval{Second, First}
                                : Interval{First, Second};
  return unite({First, First}, {Second, Second});
}

Interval IntervalBuilder::divide(Interval A, Interval B) {
  return {divide(A.Low, B.High), divide(A.High, B.Low)};
}

Interval IntervalBuilder::min(Interval A, Interval B) {
  return {unite(A, B).Low, intersect(A, B).High};
}

Interval IntervalBuilder::max(Interval A, Interval B) {
  return {intersect(A, B).Low, unite(A, B).High};
}

Interval IntervalBuilder::intersect(Interval A, Interval B) {
  return {unboundedIf(Unbounded.contains(A.Low) && Unbounded.contains(B.Low),
                      max(A.Low, B.Low)),
          unboundedIf(Unbounded.contains(A.High) && Unbounded.contains(B.High),
                      min(A.High, B.High))};
}

Interval IntervalBuilder::unite(Interval A, Interval B) {
  return {unboundedIf(isUnbounded({A.Low, B.Low}), min(A.Low, B.Low)),
          unboundedIf(isUnbounded({A.High, B.High}), max(A.High, B.High))};
}

Interval IntervalBuilder::choose(Value *Test, Interval Usual,
                                 Interval Otherwise) {
  if (Test == IR.getFalse())
    return Otherwise;
  auto Pick = [&](Value *A, Value *B) {
    return unboundedIf(Unbounded.contains(A), IR.CreateSelect(Test, A, B));
  };
  return {Pick(Usual.Low, Otherwise.Low), Pick(Usual.High, Otherwise.High)};
}

Value *IntervalBuilder::contains(Interval Outer, Interval Inner) {
  return IR.CreateAnd(isAtMost(Outer.Low, Inner.Low),
                      isAtMost(Inner.High, Outer.High));
}
