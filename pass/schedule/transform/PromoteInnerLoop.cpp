// The loop is then scheduled as if a `collapse` clause had covered it. If its
// bounds differ between rows, as in a triangle, the level covers them all and
// each iteration tests whether it is inside.

#include "pass/ir/Cloning.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/transform/NewLevel.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinPromotedCount = 32;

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
  if (levelCount(F) == KFE_MAX_LEVELS || !Inner ||
      (!IsEager && (Inner->needsTest() || !Inner->Scratch.empty())) ||
      expectedCount(*Inner->L, Passes.get<ScalarEvolutionAnalysis>(F)) <
          MinPromotedCount ||
      !isWholeIteration(*Inner, F))
    return false;
  std::optional<AddedLevel> Level = buildCounter(F, Env);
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
