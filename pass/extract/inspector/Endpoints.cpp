// An index that is linear in a loop's counters has its extremes at the loop's
// two ends. If all are, the counters jump from the first iteration to the last.

#include "pass/extract/inspector/Endpoints.h"
#include "pass/extract/inspector/Memoise.h"
#include "pass/extract/inspector/Variation.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;

namespace {
struct Jump {
  Loop *L;
  /// False if the loop is so short that the jump would lead back.
  Value *IsForward;
  /// Each counter's value at the last pass through the header but one. That
  /// pass is the last whole iteration if the loop tests at its top.
  SmallVector<std::pair<PHINode *, Value *>, 2> Targets;
};
} // namespace

/// Valid addresses lie too close together for a 64-bit index to come round.
static bool cannotWrap(const Value *V) {
  const auto *Step = dyn_cast<OverflowingBinaryOperator>(V);
  return Step && (Step->hasNoSignedWrap() || V->getType()->isIntegerTy(64));
}

/// Assumes that each phi in the header of \p L has a constant step. SCEV would
/// not do here: without the accesses, it no longer trusts `nsw`.
static bool isLinear(Value *V, const Loop &L, const Variation &Varying,
                     unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 12;
  if (!Varying.changes(V))
    return true;
  if (Depth == MaxDepth)
    return false;
  auto *I = cast<Instruction>(V);
  auto IsLinear = [&](unsigned Operand) {
    return isLinear(I->getOperand(Operand), L, Varying, Depth + 1);
  };
  auto IsFixed = [&](unsigned Operand) {
    return !Varying.changes(I->getOperand(Operand));
  };
  switch (I->getOpcode()) {
  case Instruction::PHI: {
    if (I->getParent() != L.getHeader())
      return false;
    Value *Next = cast<PHINode>(I)->getIncomingValueForBlock(L.getLoopLatch());
    return cannotWrap(Next) && is_contained(I->users(), Next);
  }
  case Instruction::SExt:
    return IsLinear(0);
  case Instruction::Add:
  case Instruction::Sub:
    return cannotWrap(I) && IsLinear(0) && IsLinear(1);
  case Instruction::Mul:
    return cannotWrap(I) &&
           (IsFixed(0) ? IsLinear(1) : IsFixed(1) && IsLinear(0));
  case Instruction::Shl:
    return cannotWrap(I) && IsFixed(1) && IsLinear(0);
  default:
    return false;
  }
}

static bool needsOnlyEnds(const Loop &L, const Variation &Varying) {
  return all_of(instructionsIn(L), [&](Instruction *I) {
    if (!isRecord(*I) || Varying.repeats(*I))
      return true;
    if (isSpan(*I) || Varying.isControlDependent(*I))
      return false;
    auto *Bound = dyn_cast<MinMaxIntrinsic>(I->getOperand(0));
    return Bound && Bound->isSigned() && isLinear(Bound->getRHS(), L, Varying);
  });
}

static std::optional<Jump> planJump(Loop &L, ScalarEvolution &SE) {
  SCEVExpander Expander(SE, "end");
  Instruction *Before = L.getLoopPreheader()->getTerminator();
  const SCEV *Count = SE.getBackedgeTakenCount(&L);
  if (!L.getExitingBlock() || isa<SCEVCouldNotCompute>(Count) ||
      !Expander.isSafeToExpandAt(Count, Before))
    return std::nullopt;

  const SCEV *One = SE.getOne(Count->getType());
  SmallVector<const SCEV *> Targets;
  for (PHINode &Phi : L.getHeader()->phis()) {
    const auto *Counter = Phi.getType()->isIntegerTy()
                              ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(&Phi))
                              : nullptr;
    if (!Counter || Counter->getLoop() != &L || !Counter->isAffine())
      return std::nullopt;
    Targets.push_back(
        Counter->evaluateAtIteration(SE.getMinusSCEV(Count, One), SE));
    if (!Expander.isSafeToExpandAt(Targets.back(), Before))
      return std::nullopt;
  }

  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, nullptr, Before);
  };
  Jump Planned{
      &L, IRBuilder<>(Before).CreateICmpUGT(Expand(Count), Expand(One)), {}};
  for (auto [Phi, Target] : zip(L.getHeader()->phis(), Targets))
    Planned.Targets.emplace_back(&Phi, Expand(Target));
  return Planned;
}

static void addJump(const Jump &Planned) {
  BasicBlock *Latch = Planned.L->getLoopLatch();
  IRBuilder<> B(Latch->getTerminator());
  Value *Jumps = B.CreateAnd(B.CreateNot(isPastFirstIteration(*Planned.L)),
                             Planned.IsForward, "jumps");
  for (auto [Counter, Target] : Planned.Targets) {
    Value *Next = Counter->getIncomingValueForBlock(Latch);
    Counter->setIncomingValueForBlock(Latch,
                                      B.CreateSelect(Jumps, Target, Next));
  }
}

void kfe::visitOnlyEndpoints(Function &Inspector,
                             FunctionAnalysisManager &FAM) {
  Variations All = variationsOf(Inspector, FAM);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(Inspector);
  SmallVector<Jump, 0> Jumps;
  for (Loop *L : FAM.getResult<LoopAnalysis>(Inspector).getLoopsInPreorder())
    if (canSkip(*L) && needsOnlyEnds(*L, All.at(L)))
      if (std::optional<Jump> Planned = planJump(*L, SE))
        Jumps.push_back(std::move(*Planned));
  for_each(Jumps, addJump);
  FAM.clear(Inspector, Inspector.getName());
}
