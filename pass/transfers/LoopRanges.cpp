// Interval arithmetic over a scalar evolution, emitted as code. It is done in
// 128 bits, so each true value is congruent to one in its interval. Wherever
// the width matters, at an extension and at the end, the code tests that the
// interval fits; if one does not, the range is all of memory. That way no
// no-wrap flags are needed, and unoptimised code has few.

#include "pass/transfers/LoopRanges.h"
#include "pass/transfers/Effects.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace kfe::transfers;

constexpr unsigned Wide = 128, MaxExpressionSize = 64;

LoopRanges::LoopRanges(const Loop &L, ScalarEvolution &SE)
    : L(L), SE(SE), Expander(SE, "kfe.range", /*PreserveLCSSA=*/false),
      Builder(L.getLoopPreheader()->getTerminator()) {}

bool LoopRanges::isInvariant(const SCEV *S) const {
  return SE.isLoopInvariant(S, &L) &&
         Expander.isSafeToExpandAt(S, L.getLoopPreheader()->getTerminator());
}

bool LoopRanges::canBound(const SCEV *S) const {
  if (isa<SCEVCouldNotCompute>(S) ||
      S->getExpressionSize() > MaxExpressionSize ||
      SE.getTypeSizeInBits(S->getType()) > 64)
    return false;
  if (isInvariant(S))
    return true;
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(S);
      Steps &&
      !(Steps->isAffine() && L.contains(Steps->getLoop()) &&
        canBound(SE.getSymbolicMaxBackedgeTakenCount(Steps->getLoop()))))
    return false;
  return isa<SCEVAddRecExpr, SCEVAddExpr, SCEVMulExpr, SCEVSignExtendExpr,
             SCEVZeroExtendExpr>(S) &&
         all_of(S->operands(),
                [&](const SCEV *Part) { return canBound(Part); });
}

bool LoopRanges::canBound(const Touch &T) const {
  return canBound(SE.getSCEV(T.Pointer)) && canBound(SE.getSCEV(T.Bytes));
}

/// The variable that \p T lies in, if it exists before the loop does.
static Value *wholeVariable(const Touch &T, const DataLayout &Layout) {
  Value *Object = getUnderlyingObject(T.Pointer);
  auto *Local = dyn_cast<AllocaInst>(Object);
  return sizeOfVariable(*Object, Layout) && (!Local || Local->isStaticAlloca())
             ? Object
             : nullptr;
}

bool LoopRanges::canWiden(const Touch &T) const {
  return canBound(T) || wholeVariable(T, SE.getDataLayout());
}

LoopRanges::Interval LoopRanges::add(Interval A, Interval B) {
  return {Builder.CreateAdd(A.Low, B.Low), Builder.CreateAdd(A.High, B.High)};
}

LoopRanges::Interval LoopRanges::multiply(Interval A, Interval B) {
  Interval Product = {nullptr, nullptr};
  for (Value *X :
       SmallSetVector<Value *, 2>(from_range, ArrayRef{A.Low, A.High})) {
    for (Value *Y :
         SmallSetVector<Value *, 2>(from_range, ArrayRef{B.Low, B.High})) {
      Value *Corner = Builder.CreateMul(X, Y);
      auto Extreme = [&](Intrinsic::ID Which, Value *SoFar) {
        return SoFar ? Builder.CreateBinaryIntrinsic(Which, SoFar, Corner)
                     : Corner;
      };
      Product = {Extreme(Intrinsic::smin, Product.Low),
                 Extreme(Intrinsic::smax, Product.High)};
    }
  }
  // Keeps a further product within the width.
  return require(Product, APInt::getSignedMinValue(64).sext(Wide),
                 APInt::getSignedMaxValue(64).sext(Wide));
}

LoopRanges::Interval LoopRanges::require(Interval Range, const APInt &Min,
                                         const APInt &Max) {
  IsExact = Builder.CreateAnd(
      {IsExact, Builder.CreateICmpSGE(Range.Low, Builder.getInt(Min)),
       Builder.CreateICmpSLE(Range.High, Builder.getInt(Max))});
  return Range;
}

LoopRanges::Interval LoopRanges::boundUnsigned(const SCEV *S) {
  unsigned Bits = SE.getTypeSizeInBits(S->getType());
  return require(bound(S), APInt::getZero(Wide),
                 APInt::getLowBitsSet(Wide, Bits));
}

LoopRanges::Interval LoopRanges::bound(const SCEV *S) {
  if (isInvariant(S)) {
    Value *Narrow =
        Expander.expandCodeFor(S, nullptr, Builder.GetInsertPoint());
    if (Narrow->getType()->isPointerTy())
      Narrow = Builder.CreatePtrToInt(Narrow, Builder.getInt64Ty());
    // The loop may never use a value that is poison or uninitialised.
    if (!isa<Constant>(Narrow))
      Narrow = Builder.CreateFreeze(Narrow);
    Value *Point = Builder.CreateSExt(Narrow, Builder.getIntNTy(Wide));
    return {Point, Point};
  }
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(S)) {
    Interval Taken =
        boundUnsigned(SE.getSymbolicMaxBackedgeTakenCount(Steps->getLoop()));
    Taken.Low = Builder.getIntN(Wide, 0);
    Interval Start = bound(Steps->getStart());
    return add(Start, multiply(bound(Steps->getOperand(1)), Taken));
  }
  const SCEV *First = S->operands().front();
  if (isa<SCEVZeroExtendExpr>(S))
    return boundUnsigned(First);
  Interval Result = bound(First);
  if (isa<SCEVSignExtendExpr>(S)) {
    unsigned Bits = SE.getTypeSizeInBits(First->getType());
    return require(Result, APInt::getSignedMinValue(Bits).sext(Wide),
                   APInt::getSignedMaxValue(Bits).sext(Wide));
  }
  for (const SCEV *Part : drop_begin(S->operands()))
    Result = isa<SCEVAddExpr>(S) ? add(Result, bound(Part))
                                 : multiply(Result, bound(Part));
  return Result;
}

Touch LoopRanges::widen(const Touch &T) {
  // The loop may skip any of its writes.
  kfe_touch_kind Kind = T.Kind == KFE_TOUCH_READ ? T.Kind : KFE_TOUCH_WRITE;
  if (!canBound(T)) {
    Value *Variable = wholeVariable(T, SE.getDataLayout());
    return {Variable,
            Builder.getInt64(*sizeOfVariable(*Variable, SE.getDataLayout())),
            Kind};
  }
  IsExact = Builder.getTrue();
  Interval Start = boundUnsigned(SE.getSCEV(T.Pointer));
  Interval End = add(Start, boundUnsigned(SE.getSCEV(T.Bytes)));
  auto IfExact = [&](Value *Exact, uint64_t Otherwise) {
    return Builder.CreateSelect(
        IsExact, Builder.CreateTrunc(Exact, Builder.getInt64Ty()),
        Builder.getInt64(Otherwise));
  };
  Value *Begin =
      Builder.CreateIntToPtr(IfExact(Start.Low, 0), Builder.getPtrTy());
  return {Begin, IfExact(Builder.CreateSub(End.High, Start.Low), UINT64_MAX),
          Kind};
}
