#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/analyse/dependence/Dependence.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

Value *InnerReduction::neutral(Value *Start) const {
  Constant *Identity =
      Kind == RecurKind::None ? nullptr : identityOf(Kind, Start->getType());
  return Identity ? Identity : Start;
}

Value *InnerReduction::fold(IRBuilderBase &B, Value *Left, Value *Right) const {
  if (Kind == RecurKind::None)
    return B.CreateSelect(B.CreateCmp(Replaces, Right, Left), Right, Left);
  return foldReduction(B, Kind, Left, Right);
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

void InnerLoop::runOnly(Value *Index) const {
  IRBuilder<> B(L->getLoopPreheader()->getTerminator());
  for (PHINode *Counter : Counters)
    Counter->replaceAllUsesWith(
        counterAt(B, Counter, Index, [](Value *V) { return V; }));
  auto *Repeat = cast<BranchInst>(L->getLoopLatch()->getTerminator());
  Repeat->setCondition(B.getInt1(Repeat->getSuccessor(0) != L->getHeader()));
}

/// Matches `x = e < x ? e : x` on floating-point values. The forms that take a
/// NaN or a position need the launch's help, which an inner loop cannot have.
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
  return InnerReduction{&Phi, RecurKind::None, Predicate};
}

static bool mayReorder(const Chain &Steps, PHINode &Phi,
                       const InnerLoop &Inner) {
  auto *State = dyn_cast<Argument>(Inner.startOf(&Phi));
  return isMarkedIndependent(*Inner.L) ||
         (State && numberIn(Role::State, *State)) ||
         all_of(Steps.Operations, [](Instruction *I) {
           return isa<CastInst>(I) || I->hasAllowReassoc();
         });
}

static std::optional<InnerReduction> asReduction(PHINode &Phi,
                                                 const InnerLoop &Inner) {
  Chain Steps(Phi, Phi, *Inner.L);
  if (Steps.Escapes || Phi.getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  if (!Steps.Tests.empty())
    return Steps.Members.size() == 2 && Steps.Tests.size() == 1
               ? asExtreme(Phi, Inner.nextOf(&Phi))
               : std::nullopt;

  InnerReduction Found{&Phi, Steps.commonOperation()};
  if (Found.Kind == RecurKind::None || !Steps.Assignments.empty())
    return std::nullopt;
  Found.IsOrdered =
      is_contained({RecurKind::FAdd, RecurKind::FMul}, Found.Kind) &&
      !mayReorder(Steps, Phi, Inner);
  // An ordered sum's term is computed apart, which would round an fma twice.
  if (Found.IsOrdered &&
      (Found.Kind != RecurKind::FAdd || Steps.Members.size() != 2 ||
       match(Steps.Members.back(), m_Intrinsic<Intrinsic::fma>())))
    return std::nullopt;
  Steps.allowReordering();
  return Found;
}

/// Whether scope-private-arrays has given \p Array to \p L or a loop in it.
static bool livesIn(AllocaInst &Array, const Loop &L) {
  auto IsInside = [&](Value *V) { return L.contains(cast<Instruction>(V)); };
  return any_of(Array.users(),
                [&](User *U) {
                  return isa<LifetimeIntrinsic>(U) && IsInside(U);
                }) &&
         all_of(accessesOf(Array), IsInside);
}

/// Adds to \p Inner the scratch arrays and tests on which the answer rests.
static bool hasIndependentAccesses(InnerLoop &Inner, ScalarEvolution &SE) {
  const Loop &L = *Inner.L;
  MapVector<Value *, SmallVector<Instruction *>> ByBase;
  for (Instruction *I : instructionsIn(L))
    if (Value *Address = addressOf(*I))
      ByBase[getUnderlyingObject(Address)].push_back(I);

  const bool HasOnePool =
      count_if(make_pointee_range(ByBase.keys()), isPooled) == 1;
  for (const auto &[Base, Accesses] : ByBase) {
    if (auto *Own = dyn_cast<AllocaInst>(Base); Own && livesIn(*Own, L)) {
      Inner.Scratch.push_back(Own);
      continue;
    }
    if (none_of(Accesses, std::mem_fn(&Instruction::mayWriteToMemory)))
      continue;
    // An annotation lets iterations share private arrays and sections.
    auto *Array = dyn_cast<Argument>(Base);
    if (isSectionReduction(*Base) ? all_of(Accesses, IsaPred<AtomicRMWInst>)
                                  : Array && isMarkedIndependent(L))
      continue;
    // Atomic updates of one kind may come in any order.
    if (Array && Array->hasNoAliasAttr() && accumulationOf(*Array))
      continue;
    if ((Array && !Array->hasNoAliasAttr() && !isPointwise(*Array) &&
         !(HasOnePool && isPooled(*Array))) ||
        any_of(Accesses, [](Instruction *I) {
          return isa<LoadInst>(I) && I->isAtomic();
        }))
      return false;
    if (proveIndependence(Accesses, L, SE))
      continue;
    const bool IsRegular = all_of(Accesses, [&](Instruction *I) {
      return Inner.Footprints.canDescribe(*I);
    });
    if (IsRegular ? !Inner.Footprints.add(Accesses) : L.isInnermost())
      return false;
    if (!IsRegular)
      Inner.Irregular.push_back(Base);
  }
  return true;
}

static bool isCounter(PHINode &Phi, const InnerLoop &Inner) {
  Value *Step = nullptr;
  return Phi.getType()->getScalarSizeInBits() <= 64 &&
         match(Inner.nextOf(&Phi), m_c_Add(m_Specific(&Phi), m_Value(Step))) &&
         Inner.L->isLoopInvariant(Step);
}

std::optional<InnerLoop> kfe::schedule::countInnerLoop(Loop &L,
                                                       ScalarEvolution &SE) {
  const SCEV *Last = SE.getBackedgeTakenCount(&L);
  if (L.getExitingBlock() != L.getLoopLatch() ||
      isa<SCEVCouldNotCompute>(Last) ||
      Last->getType()->getScalarSizeInBits() > 64 ||
      !SCEVExpander(SE, "").isSafeToExpand(Last))
    return std::nullopt;
  Type *Wide = Type::getInt64Ty(SE.getContext());
  InnerLoop Inner{
      &L, SE.getAddExpr(SE.getNoopOrZeroExtend(Last, Wide), SE.getOne(Wide)),
      {}, {},
      {}, {L, SE}};
  for (PHINode &Phi : L.getHeader()->phis())
    if (isCounter(Phi, Inner))
      Inner.Counters.push_back(&Phi);
  return Inner;
}

bool InnerLoop::findReductions() {
  SmallPtrSet<Value *, 4> Results;
  for (PHINode &Phi : L->getHeader()->phis()) {
    if (is_contained(Counters, &Phi))
      continue;
    std::optional<InnerReduction> Found = asReduction(Phi, *this);
    if (!Found)
      return false;
    Reductions.push_back(*Found);
    Results.insert(nextOf(&Phi));
  }
  return all_of(L->getExitBlock()->phis(), [&](PHINode &Leaving) {
    Value *V = Leaving.getIncomingValue(0);
    return L->isLoopInvariant(V) || Results.contains(V);
  });
}

/// The header phi of \p Around whose reduction \p Part belongs to, or null.
static PHINode *continuationIn(const Loop &Around, const InnerReduction &Part) {
  if (Around.getExitingBlock() != Around.getLoopLatch())
    return nullptr;
  for (PHINode &Phi : Around.getHeader()->phis()) {
    Chain Steps(Phi, Phi, Around);
    Value *Last = Phi.getIncomingValueForBlock(Around.getLoopLatch());
    auto StaysInside = [&](Value *Member) {
      return Member->getType() == Phi.getType() &&
             all_of(Member->users(), [&](User *By) {
               BasicBlock *Block = cast<Instruction>(By)->getParent();
               return Around.contains(Block) ||
                      (Member == Last && isa<PHINode>(By) &&
                       Block == Around.getExitBlock());
             });
    };
    if (Steps.Members.contains(Part.Phi) && !Steps.Escapes &&
        Steps.Tests.empty() && Steps.Assignments.empty() &&
        Steps.commonOperation() == Part.Kind &&
        all_of(Steps.Members, StaysInside)) {
      Steps.allowReordering();
      return &Phi;
    }
  }
  return nullptr;
}

PHINode *InnerLoop::outerReduction() const {
  if (Reductions.size() != 1 || !Reductions[0].Phi->getType()->isIntegerTy() ||
      !identityOf(Reductions[0].Kind, Reductions[0].Phi->getType()))
    return nullptr;
  PHINode *Outermost = nullptr;
  for (Loop *Around = L->getParentLoop(); Around;
       Around = Around->getParentLoop()) {
    PHINode *Phi = continuationIn(*Around, Reductions[0]);
    if (!Phi)
      break;
    Outermost = Phi;
  }
  return Outermost;
}

std::optional<InnerLoop>
kfe::schedule::analyseInnerLoop(Loop &L, ScalarEvolution &SE, Proof Allowed) {
  std::optional<InnerLoop> Inner = countInnerLoop(L, SE);
  if (!Inner || !hasIndependentAccesses(*Inner, SE) ||
      (Allowed == Proof::Static && Inner->needsTest()) ||
      !Inner->findReductions())
    return std::nullopt;
  return Inner;
}
