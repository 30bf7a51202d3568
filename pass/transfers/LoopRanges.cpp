#include "pass/transfers/LoopRanges.h"
#include "pass/analyse/ranges/SCEVRanges.h"
#include "pass/transfers/Effects.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace kfe::transfers;

constexpr unsigned BoundBits = 128;

LoopRanges::LoopRanges(const Loop &L, ScalarEvolution &SE)
    : L(L), SE(SE), Expander(SE, "kfe.range", /*PreserveLCSSA=*/false) {}

bool LoopRanges::isInvariant(const SCEV *S) const {
  return SE.isLoopInvariant(S, &L) &&
         Expander.isSafeToExpandAt(S, L.getLoopPreheader()->getTerminator());
}

bool LoopRanges::canBound(const Touch &T) const {
  return all_of(ArrayRef{T.Pointer, T.Bytes}, [&](Value *V) {
    return SCEVRanges::canBound(SE.getSCEV(V), SE, BoundBits,
                                [&](const SCEV *S) { return isInvariant(S); });
  });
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

Value *LoopRanges::expand(const SCEV *Invariant) {
  Value *&Number = Expanded[Invariant];
  if (Number)
    return Number;
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  Number = Expander.expandCodeFor(Invariant, nullptr, Builder.GetInsertPoint());
  if (Number->getType()->isPointerTy())
    Number = Builder.CreatePtrToInt(Number, Builder.getInt64Ty());
  // The loop may never use a value that is poison or uninitialised.
  return Number = Builder.CreateFreeze(Number);
}

Touch LoopRanges::widen(const Touch &T) {
  assert(canWiden(T) && "the access has no bounds");
  IntervalBuilder Math(*L.getLoopPreheader()->getTerminator(), BoundBits);
  // The loop may skip any of its writes.
  kfe_touch_kind Kind = T.Kind == KFE_TOUCH_READ ? T.Kind : KFE_TOUCH_WRITE;
  if (!canBound(T)) {
    Value *Variable = wholeVariable(T, SE.getDataLayout());
    return {Variable,
            Math.IR.getInt64(*sizeOfVariable(*Variable, SE.getDataLayout())),
            Kind};
  }

  SCEVRanges Ranges(Math, SE, [&](const SCEV *S) -> std::optional<Interval> {
    if (!isInvariant(S))
      return std::nullopt;
    return Math.exactly(expand(S));
  });
  Interval Start = Ranges.ofNonNegative(SE.getSCEV(T.Pointer));
  Interval End = Math.add(Start, Ranges.ofNonNegative(SE.getSCEV(T.Bytes)));
  // If something may wrap round, the range is all of memory.
  auto IfRight = [&](Value *Bound, uint64_t Otherwise) {
    return Math.IR.CreateSelect(Ranges.conditions(), Math.extend(Bound, 64),
                                Math.IR.getInt64(Otherwise));
  };
  Value *Begin =
      Math.IR.CreateIntToPtr(IfRight(Start.Low, 0), Math.IR.getPtrTy());
  return {Begin, IfRight(Math.subtract(End.High, Start.Low), UINT64_MAX), Kind};
}
