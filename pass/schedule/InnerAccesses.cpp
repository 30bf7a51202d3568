// Whether the iterations of an inner loop keep to their own elements.

#include "pass/schedule/InnerLoop.h"
#include "pass/schedule/Iteration.h"
#include "pass/schedule/Sections.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace llvm::SCEVPatternMatch;
using namespace kfe::schedule;

/// Whether \p V is made of \p L's counters by signed arithmetic that never
/// wraps.
static bool neverWraps(Value *V, const Loop &L, unsigned Depth = 0) {
  if (L.isLoopInvariant(V))
    return true;
  auto *I = cast<Instruction>(V);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return Phi->getParent() == L.getHeader() &&
           match(Phi->getIncomingValueForBlock(L.getLoopLatch()),
                 m_NSWAdd(m_Specific(Phi), m_ConstantInt()));
  bool IsExact = isa<OverflowingBinaryOperator>(I)
                     ? I->hasNoSignedWrap()
                     : match(I, m_DisjointOr(m_Value(), m_Value()));
  return IsExact && Depth < MaxAnalysisRecursionDepth &&
         all_of(
             I->operands(),
             [&](Value *Part) { return neverWraps(Part, L, Depth + 1); });
}

// ScalarEvolution seldom sees through the extension of an index, so that is
// done here.
const SCEV *kfe::schedule::offsetOf(Instruction &Access, const Loop &L,
                                    ScalarEvolution &SE) {
  Value *Address = *addressUse(Access), *Narrow = nullptr;
  auto *Indexed = dyn_cast<GetElementPtrInst>(Address);
  if (!Indexed || !match(Indexed->getOperand(1), m_SExtLike(m_Value(Narrow))) ||
      !neverWraps(Narrow, L))
    return SE.removePointerBase(SE.getSCEV(Address));
  const auto *Index = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Narrow));
  Type *Wide = Indexed->getOperand(1)->getType();
  const SCEV *Size = SE.getSizeOfExpr(Wide, Indexed->getSourceElementType());
  if (!Index || !Index->isAffine())
    return SE.removePointerBase(SE.getSCEV(Address));
  // Constants come out of the extension, so that neighbours can be compared.
  const SCEV *Start = Index->getStart(), *Shift = SE.getZero(Narrow->getType());
  if (isa<SCEVAddExpr>(Start) && isa<SCEVConstant>(Start->operands()[0]))
    Shift = Start->operands()[0];
  else if (isa<SCEVConstant>(Start))
    Shift = Start;
  auto Widen = [&](const SCEV *S) {
    return SE.getMulExpr(Size, SE.getSignExtendExpr(S, Wide));
  };
  return SE.getAddRecExpr(
      SE.getAddExpr(Widen(SE.getMinusSCEV(Start, Shift)), Widen(Shift)),
      Widen(Index->getStepRecurrence(SE)), Index->getLoop(), SCEV::FlagAnyWrap);
}

static int64_t sizeOf(const Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(Access.getAccessType());
}

/// Whether \p Other meets what \p Write writes only in the same iteration,
/// provided that a gap which this adds to \p Inner is wide.
static bool staysApart(Instruction &Write, Instruction &Other, InnerLoop &Inner,
                       ScalarEvolution &SE) {
  const SCEV *From = offsetOf(Write, *Inner.L, SE);
  const SCEV *To = offsetOf(Other, *Inner.L, SE);
  const APInt *Stride = nullptr;
  if (!match(From, m_scev_AffineAddRec(m_SCEV(), m_scev_APInt(Stride),
                                       m_SpecificLoop(Inner.L))) ||
      !Stride->isSignedIntN(32))
    return false;
  const int64_t Step = std::abs(Stride->getSExtValue());
  auto IsHarmless = [&](int64_t Shift) {
    // The least and the most iterations by which the two can meet.
    int64_t Least = divideFloorSigned(-Shift - sizeOf(Other), Step) + 1;
    int64_t Most = divideCeilSigned(sizeOf(Write) - Shift, Step) - 1;
    return Least > Most || (Least == 0 && Most == 0);
  };
  if (std::optional<APInt> Known = SE.computeConstantDifference(To, From))
    return Known->isSignedIntN(32) && IsHarmless(Known->getSExtValue());
  Gap Between{SE.getMinusSCEV(To, From), uint64_t(Step),
              uint64_t(std::max(sizeOf(Write), sizeOf(Other)))};
  // Extensions can hide a gap that would never be wide.
  if (const auto *Low = dyn_cast<SCEVConstant>(SE.getTruncateOrNoop(
          Between.Bytes, Type::getInt32Ty(SE.getContext())));
      Low && (Low->isZero() || !IsHarmless(Low->getAPInt().getSExtValue())))
    return false;
  if (!is_contained(Inner.Gaps, Between))
    Inner.Gaps.push_back(Between);
  return SE.isLoopInvariant(Between.Bytes, Inner.L) &&
         SCEVExpander(SE, "").isSafeToExpandAt(
             Between.Bytes, Inner.L->getLoopPreheader()->getTerminator());
}

Value *InnerLoop::areGapsWide(ScalarEvolution &SE) const {
  Instruction *Before = L->getLoopPreheader()->getTerminator();
  IRBuilder<> B(Before);
  SCEVExpander Expander(SE, "gap");
  Value *Wide = B.getTrue();
  for (const Gap &G : Gaps) {
    Value *Last = B.CreateSub(Expander.expandCodeFor(Count, nullptr, Before),
                              B.getInt64(1));
    Value *Reach = B.CreateAdd(B.CreateMul(Last, B.getInt64(G.Step)),
                               B.getInt64(G.AccessSize));
    // A guarded index may have wrapped, but its low bits are right.
    Value *Bytes = B.CreateTrunc(
        B.CreateFreeze(Expander.expandCodeFor(G.Bytes, nullptr, Before)),
        B.getInt32Ty());
    Value *Width = B.CreateBinaryIntrinsic(Intrinsic::abs, Bytes, B.getFalse());
    Value *Clears = B.CreateICmpUGE(B.CreateZExt(Width, B.getInt64Ty()), Reach);
    // One may also step between the other's elements.
    if (isPowerOf2_64(G.Step) && G.Step >= 2 * G.AccessSize) {
      Value *Phase = B.CreateAnd(Width, G.Step - 1);
      Clears = B.CreateOr(
          Clears, B.CreateICmpULE(B.CreateSub(Phase, B.getInt32(G.AccessSize)),
                                  B.getInt32(G.Step - 2 * G.AccessSize)));
    }
    Wide = B.CreateAnd(Clears, Wide);
  }
  return Wide;
}

bool kfe::schedule::hasIndependentAccesses(InnerLoop &Inner,
                                           ScalarEvolution &SE) {
  const Loop &L = *Inner.L;
  MapVector<Value *, SmallVector<Instruction *>> Accesses;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (Use *Address = addressUse(I))
        Accesses[getUnderlyingObject(*Address)].push_back(&I);
  auto IsPooled = [](Value *Base) {
    auto *Array = dyn_cast<Argument>(Base);
    return Array && Array->hasAttribute("kfe.pooled");
  };
  const bool HasOnePool = count_if(Accesses.keys(), IsPooled) == 1;
  return all_of(Accesses, [&](const auto &OfBase) {
    const auto &[Base, All] = OfBase;
    if (none_of(All, std::mem_fn(&Instruction::mayWriteToMemory)))
      return true;
    // An annotation lets iterations share private arrays and sections.
    auto *Array = dyn_cast<Argument>(Base);
    if (Array && isSectionReduction(*Array) &&
        all_of(All, IsaPred<AtomicRMWInst>))
      return true;
    if (Array && isAnnotated(L) && !isSectionReduction(*Array))
      return true;
    if (Array && !Array->hasNoAliasAttr() && !(HasOnePool && IsPooled(Base)))
      return false;
    for (Instruction *Write : All)
      for (Instruction *Other : All)
        if (Write->mayWriteToMemory() && !staysApart(*Write, *Other, Inner, SE))
          return false;
    return true;
  });
}
