#include "pass/schedule/InnerLoop.h"
#include "pass/schedule/Iteration.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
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
