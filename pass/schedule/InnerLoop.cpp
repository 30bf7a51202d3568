#include "pass/schedule/InnerLoop.h"
#include "pass/schedule/Iteration.h"
#include "pass/schedule/Sections.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ScalarEvolutionPatternMatch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace llvm::SCEVPatternMatch;
using namespace kfe::schedule;

bool kfe::schedule::isAnnotated(const Loop &L) {
  return findOptionMDForLoop(&L, "kfe.parallel");
}

Value *InnerReduction::neutral(Value *Start) const {
  if (!Instruction::isBinaryOp(Opcode))
    return Start;
  return ConstantExpr::getBinOpIdentity(Opcode, Start->getType());
}

Value *InnerReduction::fold(IRBuilderBase &B, Value *Left, Value *Right) const {
  if (Opcode == Instruction::Call)
    return B.CreateBinaryIntrinsic(Extreme, Left, Right);
  if (Opcode == Instruction::Select)
    return B.CreateSelect(B.CreateCmp(Replaces, Right, Left), Right, Left);
  return B.CreateBinOp(Instruction::BinaryOps(Opcode), Left, Right);
}

bool InnerLoop::hasOrderedSum() const {
  return any_of(Reductions, std::mem_fn(&InnerReduction::IsOrdered));
}

Value *InnerLoop::counterAt(IRBuilderBase &B, PHINode *Counter, Value *Index,
                            function_ref<Value *(Value *)> Outer) const {
  auto *Next = cast<BinaryOperator>(nextOf(Counter));
  bool IsNarrow = Counter->getType()->getIntegerBitWidth() <= 32;
  bool Signed = IsNarrow && Next->hasNoSignedWrap();
  bool Unsigned = IsNarrow && !Signed && Next->hasNoUnsignedWrap();
  auto Wide = [&](Value *V) {
    return B.CreateIntCast(Outer(V), B.getInt64Ty(), !Unsigned);
  };
  Value *Step = Wide(Next->getOperand(Next->getOperand(0) == Counter));
  Value *Moved = B.CreateMul(Index, Step, "", Unsigned, Signed);
  Value *Sum = B.CreateAdd(Wide(startOf(Counter)), Moved, "", Unsigned, Signed);
  return B.CreateTrunc(Sum, Counter->getType(), Counter->getName(), Unsigned,
                       Signed);
}

void InnerLoop::runOnly(Value *Index,
                        function_ref<Value *(Value *)> Copy) const {
  IRBuilder<> B(cast<BasicBlock>(Copy(L->getLoopPreheader()))->getTerminator());
  for (PHINode *Counter : Counters)
    Copy(Counter)->replaceAllUsesWith(counterAt(B, Counter, Index, Copy));
  auto *Repeat = cast<BranchInst>(Copy(L->getLoopLatch()->getTerminator()));
  Repeat->setCondition(
      B.getInt1(Repeat->getSuccessor(0) != Copy(L->getHeader())));
}

using Chain = SmallSetVector<Value *, 8>;

/// How \p I combines the one operand that it takes from \p Links with others.
static std::optional<InnerReduction> operationOf(Instruction &I,
                                                 const Chain &Links) {
  auto IsLink = [&](Value *V) { return Links.contains(V); };
  if (count_if(I.operands(), IsLink) != 1)
    return std::nullopt;
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Intrinsic::ID ID = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  if (ID == Intrinsic::fmuladd && IsLink(I.getOperand(2)))
    return InnerReduction{nullptr, Instruction::FAdd};
  if (isa<MinMaxIntrinsic>(I) || ID == Intrinsic::minnum ||
      ID == Intrinsic::maxnum)
    return InnerReduction{nullptr, Instruction::Call, ID};
  if (I.getOpcode() == Instruction::Sub && IsLink(I.getOperand(0)))
    return InnerReduction{nullptr, Instruction::Add};
  if (I.getOpcode() == Instruction::FSub && IsLink(I.getOperand(0)))
    return InnerReduction{nullptr, Instruction::FAdd};
  if (isa<BinaryOperator>(I) && I.isCommutative())
    return InnerReduction{nullptr, I.getOpcode()};
  return std::nullopt;
}

/// Matches `x = e < x ? e : x` on floating-point values.
static std::optional<InnerReduction> asExtreme(PHINode &Phi, Value *Next) {
  Value *Candidate = nullptr;
  CmpPredicate Predicate;
  if (!Phi.hasNUses(2) ||
      !match(Next, m_Select(m_Value(), m_Value(Candidate), m_Specific(&Phi))))
    return std::nullopt;
  Value *Test = cast<SelectInst>(Next)->getCondition();
  if (match(Test, m_FCmp(Predicate, m_Specific(&Phi), m_Specific(Candidate))))
    Predicate = CmpInst::getSwappedPredicate(Predicate);
  else if (!match(Test,
                  m_FCmp(Predicate, m_Specific(Candidate), m_Specific(&Phi))))
    return std::nullopt;
  if (!Test->hasOneUse() || !CmpInst::isOrdered(Predicate) ||
      CmpInst::isEquality(Predicate) || Predicate == CmpInst::FCMP_ORD)
    return std::nullopt;
  return InnerReduction{&Phi, Instruction::Select, Intrinsic::not_intrinsic,
                        Predicate};
}

/// Everything in \p L that is computed from \p Phi within one iteration.
static Chain chainOf(PHINode &Phi, const Loop &L) {
  Chain Links;
  Links.insert(&Phi);
  for (unsigned Done = 0; Done < Links.size(); ++Done)
    for (User *U : Links[Done]->users())
      if (L.contains(cast<Instruction>(U)))
        Links.insert(U);
  return Links;
}

static std::optional<InnerReduction> asReduction(PHINode &Phi,
                                                 const InnerLoop &Inner) {
  Chain Links = chainOf(Phi, *Inner.L);
  if (auto Extreme = asExtreme(Phi, Inner.nextOf(&Phi)))
    return Links.size() == 3 ? Extreme : std::nullopt;
  std::optional<InnerReduction> Found;
  auto *State = dyn_cast<Argument>(Inner.startOf(&Phi));
  bool MayReorder =
      isAnnotated(*Inner.L) || (State && numberIn(Role::State, *State));
  bool FlagsAllow = true;
  for (Value *Link : drop_begin(Links)) {
    auto &I = *cast<Instruction>(Link);
    if (isa<PHINode, SelectInst>(I)) {
      auto Choices = drop_begin(I.operands(), isa<SelectInst>(I));
      if (I.getParent() == Phi.getParent() && isa<PHINode>(I))
        return std::nullopt;
      if (!set_is_subset(Chain(Choices.begin(), Choices.end()), Links) ||
          (isa<SelectInst>(I) && Links.contains(I.getOperand(0))))
        return std::nullopt;
      continue;
    }
    std::optional<InnerReduction> Step = operationOf(I, Links);
    if (!Step || (Found && (Step->Opcode != Found->Opcode ||
                            Step->Extreme != Found->Extreme)))
      return std::nullopt;
    Found = Step;
    if (Step->Opcode == Instruction::FAdd || Step->Opcode == Instruction::FMul)
      FlagsAllow &= I.hasAllowReassoc();
  }
  if (!Found || !Links.contains(Inner.nextOf(&Phi)) ||
      Phi.getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  Found->Phi = &Phi;
  Found->IsOrdered = !MayReorder && !FlagsAllow;
  if (Found->IsOrdered &&
      (Links.size() != 2 || Found->Opcode != Instruction::FAdd))
    return std::nullopt;
  // A part of a sum may overflow where the whole does not.
  for (Value *Link : Links)
    cast<Instruction>(Link)->dropPoisonGeneratingFlags();
  return Found;
}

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

static bool hasIndependentAccesses(InnerLoop &Inner, ScalarEvolution &SE) {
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

static bool isCounter(PHINode &Phi, const InnerLoop &Inner) {
  Value *Step = nullptr;
  return Phi.getType()->getScalarSizeInBits() <= 64 &&
         match(Inner.nextOf(&Phi), m_c_Add(m_Specific(&Phi), m_Value(Step))) &&
         Inner.L->isLoopInvariant(Step);
}

std::optional<InnerLoop> kfe::schedule::analyseInnerLoop(Loop &L,
                                                         ScalarEvolution &SE,
                                                         unsigned MaxGaps) {
  const SCEV *Last = SE.getBackedgeTakenCount(&L);
  if (L.getExitingBlock() != L.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(Last) ||
      Last->getType()->getScalarSizeInBits() > 64 ||
      !SCEVExpander(SE, "").isSafeToExpand(Last))
    return std::nullopt;
  Type *Wide = Type::getInt64Ty(SE.getContext());
  InnerLoop Inner{
      &L,
      SE.getAddExpr(SE.getNoopOrZeroExtend(Last, Wide), SE.getOne(Wide)),
      {},
      {},
      {}};
  if (!hasIndependentAccesses(Inner, SE) || Inner.Gaps.size() > MaxGaps)
    return std::nullopt;
  SmallPtrSet<Value *, 4> Results;
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (isCounter(Phi, Inner)) {
      Inner.Counters.push_back(&Phi);
    } else if (std::optional<InnerReduction> Found = asReduction(Phi, Inner)) {
      Inner.Reductions.push_back(*Found);
      Results.insert(Inner.nextOf(&Phi));
    } else {
      return std::nullopt;
    }
  }
  for (PHINode &Leaving : L.getExitBlock()->phis())
    if (Value *V = Leaving.getIncomingValue(0);
        !L.isLoopInvariant(V) && !Results.contains(V))
      return std::nullopt;
  return Inner;
}
