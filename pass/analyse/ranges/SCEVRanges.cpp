// Sums, products and truncations are bounded as mathematical integers, which
// equal the IR's values modulo their type. Wherever the difference would matter
// (an extension, a comparison, a division) the bounds are required to fit the
// type. So no no-wrap flags are needed, and unoptimised code has few.
//
// Every factor is also required to fit half the bounds' width, so the
// arithmetic on bounds cannot overflow while the conditions hold.

#include "pass/analyse/ranges/SCEVRanges.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

constexpr unsigned MaxExpressionSize = 64, MaxNestedDivisions = 6;
/// A larger power of two may not be a positive int.
constexpr unsigned MaxShift = 31;

std::optional<Division> kfe::asDivision(Value *V, ScalarEvolution &SE) {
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
      C->getActiveBits() < MaxShift)
    return Division{Dividend, SE.getConstant(*C + 1), true};
  if (match(I, m_Shr(m_Value(), m_APInt(C))) && C->ult(MaxShift))
    return Division{Dividend,
                    SE.getConstant(I->getType(), 1ULL << C->getZExtValue()),
                    false};
  return std::nullopt;
}

static bool canBound(const SCEV *S, ScalarEvolution &SE, unsigned BoundBits,
                     SCEVRanges::LeafTest IsLeaf, unsigned Divisions) {
  if (isa<SCEVCouldNotCompute>(S) || SE.getTypeSizeInBits(S->getType()) > 64 ||
      S->getExpressionSize() > MaxExpressionSize ||
      Divisions > MaxNestedDivisions)
    return false;
  if (const auto *Number = dyn_cast<SCEVConstant>(S))
    return Number->getAPInt().isSignedIntN(BoundBits / 2);
  if (IsLeaf(S))
    return true;

  auto CanBound = [&](const SCEV *Part) {
    return canBound(Part, SE, BoundBits, IsLeaf,
                    Divisions + isa<SCEVUnknown>(S));
  };
  if (const auto *Opaque = dyn_cast<SCEVUnknown>(S)) {
    std::optional<Division> D = asDivision(Opaque->getValue(), SE);
    return D && CanBound(D->Dividend) && CanBound(D->Divisor);
  }
  if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S))
    if (!Counter->isAffine() ||
        !CanBound(SE.getSymbolicMaxBackedgeTakenCount(Counter->getLoop())))
      return false;
  return isa<SCEVIntegralCastExpr, SCEVCommutativeExpr, SCEVAddRecExpr,
             SCEVUDivExpr>(S) &&
         all_of(S->operands(), CanBound);
}

bool SCEVRanges::canBound(const SCEV *S, ScalarEvolution &SE,
                          unsigned BoundBits, LeafTest IsLeaf) {
  return ::canBound(S, SE, BoundBits, IsLeaf, 0);
}

void SCEVRanges::require(Value *Condition) {
  Holds = Math.IR.CreateAnd(Condition, Holds);
}

Interval SCEVRanges::fitting(Interval X, unsigned Bits) {
  require(Math.contains(Math.ofType(std::min(Bits, Math.boundBits() / 2)), X));
  return X;
}

Interval SCEVRanges::of(const SCEV *S) {
  return fitting(congruent(S), SE.getTypeSizeInBits(S->getType()));
}

Interval SCEVRanges::ofNonNegative(const SCEV *S) {
  Interval X = of(S);
  require(Math.isAtMost(Math.wide(0), X.Low));
  return X;
}

Interval SCEVRanges::congruent(const SCEV *S) {
  if (auto Found = Known.find(S); Found != Known.end())
    return Found->second;
  Interval X = compute(S);
  return Known[S] = X;
}

Interval SCEVRanges::product(Interval X, Interval Y) {
  const unsigned All = Math.boundBits();
  fitting(X, All);
  fitting(Y, All);
  // The builder needs fewer products if the second factor is one number.
  if (X.Low == X.High && !isa<Constant>(Y.Low))
    std::swap(X, Y);
  return fitting(Math.multiply(X, Y), All);
}

/// A type that fills the bounds' half must not wrap. A narrower one may.
Interval SCEVRanges::zeroExtension(const SCEV *Narrow) {
  unsigned Bits = SE.getTypeSizeInBits(Narrow->getType());
  if (Bits + 1 >= Math.boundBits() / 2)
    return ofNonNegative(Narrow);
  Interval X = congruent(Narrow), All = Math.ofType(Bits, /*IsSigned=*/false);
  Value *Wraps = Math.multiply(Math.shiftRight(X.Low, Bits),
                               Math.wide(-(int64_t(1) << Bits)));
  X = Math.add(X, {Wraps, Wraps});
  return Math.choose(Math.isAtMost(X.High, All.High), X, All);
}

Interval SCEVRanges::extremum(const SCEV &Choice) {
  std::optional<Interval> Result;
  for (const SCEV *Operand : Choice.operands()) {
    Interval X = isa<SCEVUMinExpr, SCEVUMaxExpr>(Choice)
                     ? ofNonNegative(Operand)
                     : of(Operand);
    if (Result)
      X = isa<SCEVSMinExpr, SCEVUMinExpr>(Choice) ? Math.min(*Result, X)
                                                  : Math.max(*Result, X);
    Result = X;
  }
  return *Result;
}

Interval SCEVRanges::quotient(const Division &D) {
  if (Value *Only = OnlyQuotients.lookup({D.Dividend, D.Divisor}))
    return {Only, Only};
  Interval Dividend = ofNonNegative(D.Dividend), Divisor = of(D.Divisor);
  require(Math.isAtMost(Math.wide(1), Divisor.Low));
  return Math.divide(Dividend, Divisor);
}

Value *SCEVRanges::onlyQuotient(const Division &D) {
  // A product shows that there is no other, and is cheaper than its quotient.
  Value *Least = quotient(D).Low;
  Interval Divisor = of(D.Divisor);
  Value *Rest =
      Math.subtract(of(D.Dividend).High, Math.multiply(Least, Divisor.Low));
  require(Math.IR.CreateICmpEQ(Divisor.Low, Divisor.High));
  require(Math.IR.CreateICmpSLT(Rest, Divisor.Low));
  return OnlyQuotients[{D.Dividend, D.Divisor}] = Least;
}

Interval SCEVRanges::remainder(const Division &D) {
  Interval Quotient = quotient(D), Divisor = of(D.Divisor);
  Interval Taken = {Math.multiply(Quotient.Low, Divisor.Low),
                    Math.multiply(Quotient.High, Divisor.High)};
  Interval Dividend = of(D.Dividend);
  return Math.intersect(
      {Math.subtract(Dividend.Low, Taken.High),
       Math.subtract(Dividend.High, Taken.Low)},
      {Math.wide(0), Math.subtract(Divisor.High, Math.wide(1))});
}

/// A window from `y - r` to `y + r` repeats `max(y + r, y - r) - (y - r)`
/// times. That is `2r` or 0, which the bounds of its terms would not show.
Interval SCEVRanges::backedgesOf(const Loop &L) {
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (!isa<SCEVAddExpr>(Count) || OfLeaf(Count))
    return of(Count);
  auto CanBound = [&](const SCEV *S) {
    return canBound(S, SE, Math.boundBits(),
                    [&](const SCEV *Part) { return OfLeaf(Part).has_value(); });
  };
  for (const SCEV *Term : Count->operands()) {
    if (!isa<SCEVMinMaxExpr>(Term) || Term->operands().size() != 2)
      continue;
    const SCEV *Rest = SE.getMinusSCEV(Count, Term);
    const SCEV *Either = SE.getAddExpr(Rest, Term->operands().front());
    const SCEV *Or = SE.getAddExpr(Rest, Term->operands().back());
    if ((isa<SCEVConstant>(Either) || isa<SCEVConstant>(Or)) &&
        CanBound(Either) && CanBound(Or)) {
      Interval First = of(Either);
      return Math.unite(First, of(Or));
    }
  }
  return of(Count);
}

Interval SCEVRanges::compute(const SCEV *S) {
  if (const auto *Number = dyn_cast<SCEVConstant>(S))
    return Math.exactly(Number->getValue());
  if (std::optional<Interval> Leaf = OfLeaf(S))
    return fitting(*Leaf, Math.boundBits());
  if (const auto *Opaque = dyn_cast<SCEVUnknown>(S)) {
    std::optional<Division> D = asDivision(Opaque->getValue(), SE);
    assert(D && "canBound() is false");
    return D->IsRemainder ? remainder(*D) : quotient(*D);
  }
  if (isa<SCEVMinMaxExpr>(S))
    return extremum(*S);

  ArrayRef<const SCEV *> Parts = S->operands();
  switch (S->getSCEVType()) {
  case scTruncate:
    return congruent(Parts[0]);
  case scSignExtend:
    return of(Parts[0]);
  case scZeroExtend:
    return zeroExtension(Parts[0]);
  case scUDivExpr:
    return quotient({Parts[0], Parts[1], false});
  case scAddRecExpr: {
    // A negative count stands for a huge one, or for a loop that is not run.
    Interval Count = backedgesOf(*cast<SCEVAddRecExpr>(S)->getLoop());
    require(Math.isAtMost(Math.wide(0), Count.Low));
    Interval Moved = product({Math.wide(0), Count.High}, of(Parts[1]));
    return Math.add(congruent(Parts[0]), Moved);
  }
  case scAddExpr:
  case scMulExpr: {
    Interval Result = congruent(Parts[0]);
    for (const SCEV *Part : drop_begin(Parts))
      Result = isa<SCEVAddExpr>(S) ? Math.add(Result, congruent(Part))
                                   : product(Result, congruent(Part));
    return Result;
  }
  default:
    llvm_unreachable("canBound() is false");
  }
}
