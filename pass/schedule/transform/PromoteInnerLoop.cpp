// The loop is then scheduled as if a `collapse` clause had covered it. The
// launch does not know of the new level, so the kernel counts it.

#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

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
    if (Inner.L->contains(&I) || isHint(I))
      continue;
    if (I.mayWriteToMemory() || isa<AllocaInst>(I))
      return false;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      auto *Array =
          dyn_cast<Argument>(getUnderlyingObject(Load->getPointerOperand()));
      if (!Array || !Array->hasNoAliasAttr() ||
          !all_of(accessesOf(*Array), IsaPred<LoadInst>))
        return false;
    }
  }
  for (unsigned Level : seq(levelCount(F))) {
    LaneShapes Shapes(F, Level);
    for (BasicBlock &Block : F)
      if (Shapes.diverges(Block) &&
          (!Inner.L->contains(&Block) || Inner.L->isLoopLatch(&Block)))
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
  return analyseInnerLoop(*Loops[0], Passes.get<ScalarEvolutionAnalysis>(F));
}

static Function *buildCounter(Function &F, Optimiser &Passes) {
  ValueToValueMapTy Map;
  Function *Counter =
      cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, Map);
  InnerLoop Inner = *onlyLoopOf(*Counter, Passes);
  replaceLoop(Inner, Passes.get<ScalarEvolutionAnalysis>(*Counter),
              [&](Emitter &B, Value *Count, Values Neutral) {
                B.CreateStore(Count, Counter->arg_end() - 1);
                return Neutral;
              });
  Passes.forget(*Counter);
  return Counter;
}

static bool promoteInnerLoop(Body &Subject, const Step &,
                             const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  unsigned Level = levelCount(F);
  std::optional<InnerLoop> Inner = onlyLoopOf(F, Passes);
  if (Level == KFE_MAX_LEVELS || !Inner ||
      expectedCount(*Inner->L, Passes.get<ScalarEvolutionAnalysis>(F)) <
          MinPromotedCount ||
      !isWholeIteration(*Inner, F))
    return false;
  ValueToValueMapTy Map;
  Function *Deeper = cloneWithLevel(F, Map);
  Inner->runOnly(Deeper->arg_end() - 1, [&](Value *V) -> Value * {
    return isa<Constant>(V) ? V : &*Map[V];
  });
  Subject.F = Deeper;
  Subject.LevelCounter = buildCounter(F, Passes);
  return normalise(*Deeper, Passes);
}

const Transformation kfe::schedule::PromoteInnerLoop{
    "promote-inner-loop", promoteInnerLoop, Form::Normal};
