#include "pass/analyse/loop/CountedLoop.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/ScratchLoop.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;

static const SCEVAddRecExpr *asCounter(const SCEV *Expression, const Loop &L) {
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(Expression);
  return Counter && Counter->getLoop() == &L && Counter->isAffine() &&
                 Counter->getType()->isIntegerTy() &&
                 Counter->getType()->getIntegerBitWidth() <= 64
             ? Counter
             : nullptr;
}

static Value *expandBefore(const Loop &L, const SCEV *Expression,
                           ScalarEvolution &Evolution) {
  return SCEVExpander(Evolution, "", /*PreserveLCSSA=*/false)
      .expandCodeFor(Expression, nullptr,
                     L.getLoopPreheader()->getTerminator());
}

std::optional<Induction> kfe::findInduction(PHINode &Phi, const Loop &L,
                                            ScalarEvolution &Evolution) {
  const SCEVAddRecExpr *Counter = Phi.getType()->isIntegerTy()
                                      ? asCounter(Evolution.getSCEV(&Phi), L)
                                      : nullptr;
  if (!Counter ||
      Evolution.containsAddRecurrence(Counter->getStepRecurrence(Evolution)))
    return std::nullopt;
  return Induction{
      &Phi, Phi.getIncomingValueForBlock(L.getLoopPreheader()),
      expandBefore(L, Counter->getStepRecurrence(Evolution), Evolution),
      Counter->hasNoSignedWrap() ? Induction::Signed : Induction::Neither};
}

/// Computed in 64 bits, so that extending the counter again folds away.
Value *kfe::inductionAt(IRBuilderBase &Builder, const Induction &Counter,
                        Value *Start, Value *Step, Value *Index) {
  bool IsSigned = Counter.StaysIn == Induction::Signed;
  bool IsUnsigned = Counter.StaysIn == Induction::Unsigned;
  bool NoWrap =
      IsSigned || (IsUnsigned && Start->getType() != Index->getType());
  Value *Moved = Builder.CreateMul(
      Index, Builder.CreateSExt(Step, Index->getType()), "", false, NoWrap);
  std::string Name = valueName(displayName(*Counter.Phi));
  Value *Wide = Builder.CreateAdd(
      Moved, Builder.CreateIntCast(Start, Index->getType(), !IsUnsigned), Name,
      false, NoWrap);
  return Builder.CreateTrunc(Wide, Start->getType(), Name, IsUnsigned,
                             IsSigned);
}

bool CountedLoop::isInBody(const BasicBlock &Block,
                           const DominatorTree &Dominators) const {
  return L->contains(&Block) &&
         (testsAtEnd() ||
          Dominators.dominates(
              BasicBlockEdge(Test->getParent(), bodySuccessor()), &Block));
}

bool CountedLoop::hasOneExit() const {
  SmallVector<Loop::Edge> Exits;
  L->getExitEdges(Exits);
  return all_of(Exits, [&](Loop::Edge Exit) {
    return Exit.first == Test->getParent() || isDeadEnd(*Exit.second);
  });
}

namespace {
/// "Go on while extend(Start + k * Step) Continue Bound".
struct Comparison {
  Value *Start, *Step, *Bound;
  CmpInst::Predicate Continue;
  bool ExtendsWithSign;
  bool CannotWrap;
};

struct TripCount {
  Value *Count, *IsFinite;
};

using FoldingBuilder = IRBuilder<InstSimplifyFolder>;
} // namespace

/// With `!=` the counter may wrap, but it must land on the bound.
static TripCount countToEquality(FoldingBuilder &Builder, const Comparison &C) {
  Type *Narrow = C.Start->getType();
  Value *Zero = ConstantInt::get(Narrow, 0);
  Value *Bound = Builder.CreateTrunc(C.Bound, Narrow);
  Value *Falls = Builder.CreateICmpSLT(C.Step, Zero);
  Value *Distance =
      Builder.CreateSelect(Falls, Builder.CreateSub(C.Start, Bound),
                           Builder.CreateSub(Bound, C.Start));
  Value *Stands = Builder.CreateICmpEQ(C.Step, Zero);
  Value *Stride = Builder.CreateSelect(
      Stands, ConstantInt::get(Narrow, 1),
      Builder.CreateSelect(Falls, Builder.CreateNeg(C.Step), C.Step));
  Value *InReach = Builder.CreateICmpEQ(
      Builder.CreateIntCast(Bound, C.Bound->getType(), C.ExtendsWithSign),
      C.Bound);
  Value *Lands =
      Builder.CreateICmpEQ(Builder.CreateURem(Distance, Stride), Zero);
  return {Builder.CreateZExt(Builder.CreateUDiv(Distance, Stride),
                             Builder.getInt64Ty()),
          Builder.CreateAnd({Builder.CreateNot(Stands), InReach, Lands})};
}

static TripCount countToInequality(FoldingBuilder &Builder,
                                   const Comparison &C) {
  Type *Int64 = Builder.getInt64Ty();
  bool IsSigned = CmpInst::isSigned(C.Continue);
  bool Rises = ICmpInst::isLT(C.Continue) || ICmpInst::isLE(C.Continue);
  Value *Compared =
      Builder.CreateIntCast(C.Start, C.Bound->getType(), C.ExtendsWithSign);
  Value *Enters = Builder.CreateICmp(C.Continue, Compared, C.Bound);
  Value *Start = Builder.CreateIntCast(Compared, Int64, IsSigned);
  auto DistanceTo = [&](Value *End) {
    return Rises ? Builder.CreateSub(End, Start)
                 : Builder.CreateSub(Start, End);
  };
  Value *Step = Builder.CreateSExt(C.Step, Int64);
  Value *Stride = Rises ? Step : Builder.CreateNeg(Step);
  Value *IsFinite = Builder.CreateICmpSGT(Stride, Builder.getInt64(0));
  Stride = Builder.CreateSelect(IsFinite, Stride, Builder.getInt64(1));
  Value *Span = Builder.CreateSub(
      DistanceTo(Builder.CreateIntCast(C.Bound, Int64, IsSigned)),
      Builder.getInt64(CmpInst::isStrictPredicate(C.Continue)));
  Value *LastIndex = Builder.CreateUDiv(Span, Stride);

  if (!C.CannotWrap) {
    unsigned Bits = C.Start->getType()->getIntegerBitWidth();
    APInt Limit = !Rises ? (IsSigned && C.ExtendsWithSign
                                ? APInt::getSignedMinValue(Bits).sext(64)
                                : APInt::getZero(64))
                         : APInt::getLowBitsSet(64, Bits - C.ExtendsWithSign);
    Value *Room = Builder.CreateUDiv(DistanceTo(Builder.getInt(Limit)), Stride);
    IsFinite =
        Builder.CreateAnd(IsFinite, Builder.CreateICmpULT(LastIndex, Room));
    if (C.ExtendsWithSign && !IsSigned)
      IsFinite = Builder.CreateAnd(IsFinite, Builder.CreateIsNotNeg(C.Start));
  }
  return {Builder.CreateSelect(
              Enters, Builder.CreateAdd(LastIndex, Builder.getInt64(1)),
              Builder.getInt64(0)),
          Builder.CreateOr(Builder.CreateNot(Enters), IsFinite)};
}

static std::optional<CountedLoop> countByTest(Loop &L, BranchInst &Test,
                                              ScalarEvolution &Evolution) {
  auto *Compare = dyn_cast<ICmpInst>(Test.getCondition());
  if (!Compare || Compare->getOperand(0)->getType()->getScalarSizeInBits() > 64)
    return std::nullopt;
  const Loop &Outermost = *L.getOutermostLoop();
  CmpInst::Predicate Continue = L.contains(Test.getSuccessor(0))
                                    ? Compare->getPredicate()
                                    : Compare->getInversePredicate();
  Value *Moving = Compare->getOperand(0), *Bound = Compare->getOperand(1);
  if (!Outermost.isLoopInvariant(Bound)) {
    std::swap(Moving, Bound);
    Continue = CmpInst::getSwappedPredicate(Continue);
  }
  const SCEV *Compared = Evolution.getSCEV(Moving);
  bool IsExtended = isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(Compared);
  const SCEVAddRecExpr *Counter =
      asCounter(IsExtended ? Compared->operands()[0] : Compared, L);
  if (!Counter || Continue == CmpInst::ICMP_EQ ||
      !Outermost.isLoopInvariant(Bound) ||
      !all_of(Counter->operands(), [&](const SCEV *Operand) {
        return Evolution.isLoopInvariant(Operand, &Outermost);
      }))
    return std::nullopt;

  bool IsSigned = IsExtended ? isa<SCEVSignExtendExpr>(Compared)
                             : CmpInst::isSigned(Continue);
  Comparison C{expandBefore(Outermost, Counter->getStart(), Evolution),
               expandBefore(Outermost, Counter->getOperand(1), Evolution),
               Bound,
               Continue,
               IsSigned,
               CmpInst::isSigned(Continue) && IsSigned &&
                   Counter->hasNoSignedWrap()};
  FoldingBuilder Builder(Test.getContext(),
                         InstSimplifyFolder(Test.getDataLayout()));
  Builder.SetInsertPoint(Outermost.getLoopPreheader()->getTerminator());
  bool ToEquality = Continue == CmpInst::ICMP_NE;
  auto [Count, IsFinite] =
      ToEquality ? countToEquality(Builder, C) : countToInequality(Builder, C);
  CountedLoop Result{&L, &Test, Count, IsFinite,
                     ToEquality || IsSigned ? nullptr : Counter};
  if (Result.testsAtEnd())
    Result.Count = Builder.CreateAdd(Count, Builder.getInt64(1));
  return Result;
}

std::optional<CountedLoop> kfe::countLoop(Loop &L, ScalarEvolution &Evolution,
                                          const DominatorTree &Dominators) {
  if (!L.isLoopSimplifyForm())
    return std::nullopt;
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *Block : Exiting) {
    auto *Test = dyn_cast<BranchInst>(Block->getTerminator());
    bool IsInInnerLoop =
        any_of(L, [&](const Loop *Inner) { return Inner->contains(Block); });
    if (!Test || IsInInnerLoop ||
        !Dominators.dominates(Block, L.getLoopLatch()) ||
        any_of(successors(Block),
               [](BasicBlock *To) { return isDeadEnd(*To); }))
      continue;
    if (auto Counted = countByTest(L, *Test, Evolution))
      return Counted;
  }
  return std::nullopt;
}

SmallVector<Value *> CountedNest::levelPhis() const {
  SmallVector<Value *> Phis;
  for (const CountedLoop &Level : Levels)
    append_range(Phis, make_pointer_range(Level.L->getHeader()->phis()));
  return Phis;
}
