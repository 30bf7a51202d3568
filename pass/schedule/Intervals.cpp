// Sums, products and truncations are bounded as mathematical integers, which
// equal the IR's values modulo their type. Wherever the difference would matter
// (an extension, a comparison, a division) the bounds are required to fit the
// type. Every factor is also required to fit 32 bits, so that the i64
// arithmetic cannot overflow while the conditions hold.

#include "pass/schedule/Intervals.h"
#include "pass/schedule/Iteration.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe::schedule;

constexpr unsigned MaxBits = 32;
constexpr unsigned MaxExpressionSize = 64;

std::optional<Division> kfe::schedule::asDivision(Value *V,
                                                  ScalarEvolution &SE) {
  auto *I = dyn_cast<BinaryOperator>(V);
  if (!I || !SE.isSCEVable(I->getType()))
    return std::nullopt;
  const SCEV *Dividend = SE.getSCEV(I->getOperand(0));
  if (I->isIntDivRem())
    return Division{Dividend, SE.getSCEV(I->getOperand(1)),
                    I->getOpcode() == Instruction::SRem ||
                        I->getOpcode() == Instruction::URem};
  const APInt *C = nullptr;
  if (match(I, m_And(m_Value(), m_APInt(C))) && C->isMask() &&
      C->getActiveBits() < MaxBits - 1)
    return Division{Dividend, SE.getConstant(*C + 1), true};
  if (match(I, m_Shr(m_Value(), m_APInt(C))) && C->ult(MaxBits - 1))
    return Division{Dividend,
                    SE.getConstant(I->getType(), 1ULL << C->getZExtValue()),
                    false};
  return std::nullopt;
}

bool kfe::schedule::isBoundable(const SCEV *S, ScalarEvolution &SE) {
  if (isa<SCEVCouldNotCompute>(S) || !S->getType()->isIntegerTy() ||
      S->getType()->getIntegerBitWidth() > 64 ||
      S->getExpressionSize() > MaxExpressionSize)
    return false;
  auto Boundable = [&](const SCEV *Part) { return isBoundable(Part, SE); };
  if (const auto *Number = dyn_cast<SCEVConstant>(S))
    return Number->getAPInt().isSignedIntN(MaxBits);
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    std::optional<Division> D = asDivision(Leaf->getValue(), SE);
    return D ? Boundable(D->Dividend) && Boundable(D->Divisor)
             : isa<Argument>(Leaf->getValue()) &&
                   !numberIn(Role::State, *cast<Argument>(Leaf->getValue()));
  }
  if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S))
    if (!Counter->isAffine() ||
        !Boundable(SE.getSymbolicMaxBackedgeTakenCount(Counter->getLoop())))
      return false;
  return isa<SCEVIntegralCastExpr, SCEVCommutativeExpr, SCEVAddRecExpr,
             SCEVUDivExpr>(S) &&
         all_of(S->operands(), Boundable);
}

Interval Intervals::fitting(Interval X, unsigned Bits) {
  Bits = std::min(Bits, MaxBits);
  require(B.CreateICmpSGE(X.Low, B.getInt64(minIntN(Bits))));
  require(B.CreateICmpSLE(X.High, B.getInt64(maxIntN(Bits))));
  return X;
}

Interval Intervals::of(const SCEV *S) {
  return fitting(congruent(S), S->getType()->getIntegerBitWidth());
}

Interval Intervals::congruent(const SCEV *S) {
  if (auto Found = Known.find(S); Found != Known.end())
    return Found->second;
  Interval X = compute(S);
  return Known[S] = X;
}

Interval Intervals::sum(Interval X, Interval Y) {
  return {B.CreateAdd(X.Low, Y.Low), B.CreateAdd(X.High, Y.High)};
}

Interval Intervals::product(Interval X, Interval Y) {
  fitting(X, MaxBits);
  fitting(Y, MaxBits);
  if (auto *Factor = dyn_cast<ConstantInt>(X.Low); Factor == X.High) {
    if (Factor->isNegative())
      std::swap(Y.Low, Y.High);
  } else {
    requireNonNegative(X);
    requireNonNegative(Y);
  }
  return fitting({B.CreateMul(X.Low, Y.Low), B.CreateMul(X.High, Y.High)},
                 MaxBits);
}

Interval Intervals::extreme(const SCEVMinMaxExpr &S) {
  Intrinsic::ID Pick =
      isa<SCEVSMinExpr, SCEVUMinExpr>(S) ? Intrinsic::smin : Intrinsic::smax;
  std::optional<Interval> Result;
  for (const SCEV *Operand : S.operands()) {
    Interval X = of(Operand);
    if (isa<SCEVUMinExpr, SCEVUMaxExpr>(S))
      requireNonNegative(X);
    Result =
        !Result ? X
                : Interval{B.CreateBinaryIntrinsic(Pick, Result->Low, X.Low),
                           B.CreateBinaryIntrinsic(Pick, Result->High, X.High)};
  }
  return *Result;
}

Value *Intervals::quotient(const Division &D) {
  Interval Dividend = of(D.Dividend), Divisor = of(D.Divisor);
  requireNonNegative(Dividend);
  require(B.CreateICmpEQ(Divisor.Low, Divisor.High));
  require(B.CreateICmpSGT(Divisor.Low, B.getInt64(0)));
  Value *Safe =
      B.CreateBinaryIntrinsic(Intrinsic::umax, Divisor.Low, B.getInt64(1));
  Value *Quotient = B.CreateUDiv(Dividend.Low, Safe);
  Value *Rest = B.CreateSub(Dividend.High, B.CreateMul(Quotient, Safe));
  require(B.CreateICmpSLT(Rest, Safe));
  return Quotient;
}

Interval Intervals::divide(const Division &D) {
  Value *Quotient = quotient(D);
  if (!D.IsRemainder)
    return {Quotient, Quotient};
  Value *Taken = B.CreateNeg(B.CreateMul(Quotient, congruent(D.Divisor).Low));
  return sum(congruent(D.Dividend), {Taken, Taken});
}

/// A window from `y - r` to `y + r` repeats `max(y + r, y - r) - (y - r)`
/// times. That is `2r` or 0, which the bounds of its terms would not show.
Interval Intervals::repeatsOf(const Loop &L) {
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (!isa<SCEVAddExpr>(Count))
    return of(Count);
  for (const SCEV *Term : Count->operands()) {
    if (!isa<SCEVMinMaxExpr>(Term) || Term->operands().size() != 2)
      continue;
    const SCEV *Rest = SE.getMinusSCEV(Count, Term);
    const SCEV *Either = SE.getAddExpr(Rest, Term->operands().front());
    const SCEV *Or = SE.getAddExpr(Rest, Term->operands().back());
    if ((isa<SCEVConstant>(Either) || isa<SCEVConstant>(Or)) &&
        isBoundable(Either, SE) && isBoundable(Or, SE)) {
      Interval X = of(Either), Y = of(Or);
      return {B.CreateBinaryIntrinsic(Intrinsic::smin, X.Low, Y.Low),
              B.CreateBinaryIntrinsic(Intrinsic::smax, X.High, Y.High)};
    }
  }
  return of(Count);
}

Interval Intervals::compute(const SCEV *S) {
  if (const auto *Number = dyn_cast<SCEVConstant>(S)) {
    Value *Wide = B.getInt64(Number->getAPInt().getSExtValue());
    return {Wide, Wide};
  }
  if (const auto *Leaf = dyn_cast<SCEVUnknown>(S)) {
    if (auto *Parameter = dyn_cast<Argument>(Leaf->getValue()))
      return fitting(BoundsOf(*Parameter), MaxBits);
    return divide(*asDivision(Leaf->getValue(), SE));
  }
  if (const auto *Pick = dyn_cast<SCEVMinMaxExpr>(S))
    return extreme(*Pick);
  ArrayRef<const SCEV *> Parts = S->operands();
  switch (S->getSCEVType()) {
  case scTruncate:
    return congruent(Parts[0]);
  case scSignExtend:
    return of(Parts[0]);
  case scZeroExtend: {
    unsigned Bits = Parts[0]->getType()->getIntegerBitWidth();
    Interval X = congruent(Parts[0]);
    if (Bits >= MaxBits - 1) {
      requireNonNegative(fitting(X, Bits));
      return X;
    }
    // The value modulo a power of two, which must not wrap within the box.
    Value *Taken = B.CreateNeg(B.CreateAnd(X.Low, -(int64_t(1) << Bits)));
    X = sum(X, {Taken, Taken});
    return fitting(X, Bits + 1);
  }
  case scUDivExpr:
    return divide({Parts[0], Parts[1], false});
  case scAddRecExpr: {
    const Loop *L = cast<SCEVAddRecExpr>(S)->getLoop();
    // A negative count stands for a huge one, or for a loop that is not run.
    Interval Count = repeatsOf(*L);
    requireNonNegative(Count);
    Interval Moved = product(of(Parts[1]), {B.getInt64(0), Count.High});
    return sum(congruent(Parts[0]), Moved);
  }
  default: {
    Interval Result = congruent(Parts[0]);
    for (const SCEV *Part : drop_begin(Parts))
      Result = isa<SCEVAddExpr>(S) ? sum(Result, congruent(Part))
                                   : product(Result, congruent(Part));
    return Result;
  }
  }
}
