// The loop is then scheduled as if a `collapse` clause had covered it. If its
// bounds differ between rows, as in a triangle, the level covers them all and
// each iteration tests whether it is inside.

#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinPromotedCount = 32;

/// Whether \p Field leaves the function as it came, or as the loop left it.
static bool onlyLoopUpdates(Value *Result, Argument *Field,
                            const InnerLoop &Inner) {
  auto *Phi = dyn_cast<PHINode>(Result);
  if (Phi && !Inner.L->contains(Phi))
    return all_of(Phi->incoming_values(), [&](Value *Incoming) {
      return onlyLoopUpdates(Incoming, Field, Inner);
    });
  return Result == Field ||
         any_of(Inner.Reductions, [&](const InnerReduction &Reduction) {
           return Inner.startOf(Reduction.Phi) == Field &&
                  Inner.nextOf(Reduction.Phi) == Result;
         });
}

static bool isWholeIteration(const InnerLoop &Inner, Function &F) {
  for (Instruction &I : instructions(F)) {
    if (Inner.L->contains(&I) || isHint(I) || is_contained(Inner.Scratch, &I))
      continue;
    if (isa<AllocaInst>(I) ||
        (I.mayReadOrWriteMemory() && !readsConstantArray(I)))
      return false;
  }
  return all_of(zip_equal(returnedState(F), parametersIn(Role::State, F)),
                [&](auto Field) {
                  auto [Result, Parameter] = Field;
                  return onlyLoopUpdates(Result, Parameter, Inner);
                });
}

/// Analyses the one outermost loop of \p F.
static std::optional<InnerLoop> onlyLoopOf(Function &F, Optimiser &Passes) {
  const auto &Loops = Passes.get<LoopAnalysis>(F).getTopLevelLoops();
  if (Loops.size() != 1)
    return std::nullopt;
  return analyseInnerLoop(*Loops[0], Passes.get<ScalarEvolutionAnalysis>(F),
                          Proof::Tested);
}

namespace {

/// A counter that runs from the row's index plus Base to a fixed end, as above
/// a diagonal. The new level follows its value, so that rows share their
/// columns.
struct Skew {
  PHINode *Counter = nullptr;
  const SCEV *Base = nullptr;

  Skew(const InnerLoop &Inner, ScalarEvolution &SE) {
    Function &F = *Inner.L->getHeader()->getParent();
    const SCEV *Row = SE.getSCEV(indexOf(F, 0));
    auto RowAs = [&](const SCEV *Model) {
      return SE.getTruncateOrNoop(Row, Model->getType());
    };
    const SCEV *Last = SE.getBackedgeTakenCount(Inner.L);
    if (SE.hasOperand(SE.getAddExpr(Last, RowAs(Last)), Row))
      return;
    for (PHINode *Each : Inner.Counters) {
      const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Each));
      if (!Walk || !Walk->getStepRecurrence(SE)->isOne())
        continue;
      Base = SE.getMinusSCEV(Walk->getStart(), RowAs(Walk));
      if (!SE.hasOperand(Base, Row) &&
          SCEVExpander(SE, "").isSafeToExpand(Base)) {
        Counter = Each;
        return;
      }
    }
  }
};

} // namespace

/// Returns nothing if the host could not count the level.
static std::optional<AddedLevel> buildCounter(Function &F, Optimiser &Passes) {
  ValueToValueMapTy Map;
  Function &Counter =
      *cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, Map);
  const InnerLoop Inner = *onlyLoopOf(Counter, Passes);
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(Counter);
  const bool IsSkewed = Skew(Inner, SE).Counter;
  Value *AreIndependent = Inner.Footprints.emit(Inner.Count);
  StoreInst *Result = nullptr;
  replaceLoop(Inner, SE, [&](Emitter &B, Value *Count, Values Neutral) {
    if (IsSkewed)
      Count = B.add(Count, indexOf(Counter, 0));
    Result = B.CreateStore(
        B.CreateSelect(AreIndependent, Count, B.getInt64(KFE_NOT_PARALLEL)),
        Counter.arg_end() - 1);
    return Neutral;
  });
  // Nothing else is wanted of it.
  for (BasicBlock &Block : Counter)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Return->getReturnValue())
      Return->setOperand(0, PoisonValue::get(Counter.getReturnType()));
  Passes.run(Counter, "adce");
  if (any_of(instructions(Counter), [](Instruction &I) {
        return I.mayReadFromMemory() || I.getType()->isFloatingPointTy();
      }))
    return std::nullopt;

  const bool IsRagged = any_of(seq(levelCount(F)), [&](unsigned Level) {
    const LaneShapes Shapes(Counter, Level);
    return !Shapes.isUniform(Result) || Shapes.isMasked(Result->getParent());
  });
  if (IsRagged && levelCount(F) > 1)
    return std::nullopt;
  return AddedLevel{&Counter, IsRagged};
}

/// Makes the loop run only the iteration in \p Column, if it has one.
static void runIfInside(const InnerLoop &Inner, Value *Column,
                        ScalarEvolution &SE) {
  BasicBlock *Before = Inner.L->getLoopPreheader();
  BasicBlock *Exit = Inner.L->getExitBlock();
  IRBuilder<> B(Before->getTerminator());
  SCEVExpander Expander(SE, "ragged");
  Value *Count =
      Expander.expandCodeFor(Inner.Count, nullptr, B.GetInsertPoint());
  Value *Number = Column;
  if (auto [Counter, Base] = Skew(Inner, SE); Counter) {
    Number = B.CreateNSWSub(Column, indexOf(*Before->getParent(), 0));
    Value *Start = Expander.expandCodeFor(Base, nullptr, B.GetInsertPoint());
    Counter->replaceUsesWithIf(
        B.CreateAdd(Start, B.CreateTrunc(Column, Counter->getType())),
        [&](Use &U) { return U.getUser() != Inner.nextOf(Counter); });
  }
  Value *IsInside = B.CreateICmpULT(Number, Count);
  Inner.runOnly(Number);

  for (PHINode &Leaving : Exit->phis()) {
    Value *Skipped = Leaving.getIncomingValue(0);
    for (const InnerReduction &Reduction : Inner.Reductions)
      if (Skipped == Inner.nextOf(Reduction.Phi))
        Skipped = Inner.startOf(Reduction.Phi);
    Leaving.addIncoming(Skipped, Before);
  }
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Inner.L->getHeader(), Exit, IsInside));
}

static bool promoteInnerLoop(Body &Subject, const Step &Given,
                             const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  const bool IsEager = Given.get("eager");
  std::optional<InnerLoop> Inner = onlyLoopOf(F, Passes);
  if (levelCount(F) == KFE_MAX_LEVELS || !Inner || !Inner->Irregular.empty() ||
      (!IsEager && (Inner->needsTest() || !Inner->Scratch.empty())) ||
      expectedCount(*Inner->L, Passes.get<ScalarEvolutionAnalysis>(F)) <
          MinPromotedCount ||
      !isWholeIteration(*Inner, F))
    return false;
  std::optional<AddedLevel> Level = buildCounter(F, Passes);
  if (!Level || (!IsEager && Level->IsRagged && Inner->L->isInnermost()))
    return false;

  ValueToValueMapTy Map;
  Function &Deeper = *cloneWithLevel(F, Map);
  Inner = onlyLoopOf(Deeper, Passes);
  if (Level->IsRagged)
    runIfInside(*Inner, Deeper.arg_end() - 1,
                Passes.get<ScalarEvolutionAnalysis>(Deeper));
  else
    Inner->runOnly(Deeper.arg_end() - 1);
  Subject.F = &Deeper;
  Subject.AddedLevels.push_back(*Level);
  return normalise(Deeper, Passes);
}

static constexpr Parameter Parameters[] = {{"eager", 0, 0, 1}};
const Transformation kfe::schedule::PromoteInnerLoop{
    "promote-inner-loop", promoteInnerLoop, Form::Normal, Parameters};
