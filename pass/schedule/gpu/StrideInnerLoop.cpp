// The host cannot count a loop whose bounds or guards come from memory. So the
// new level has a fixed count, and its iterations take the loop's in turn.

#include "pass/ir/Cloning.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/NewLevel.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/support/Functions.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A work-group has as many work-items as a shorter loop has iterations.
constexpr unsigned MinCount = 256;

static Function *buildFixedCounter(Function &F) {
  ValueToValueMapTy Map;
  Function *Counter =
      cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, Map);
  BasicBlock &Old = Counter->getEntryBlock();
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "count", Counter, &Old));
  B.CreateStore(B.getInt64(StridingIterations), Counter->arg_end() - 1);
  returnState(B, to_vector_of<Value *>(parametersIn(Role::State, *Counter)));
  removeUnreachableBlocks(*Counter);
  return Counter;
}

static bool strideInnerLoop(Body &Subject, const Step &,
                            const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  std::optional<InnerLoop> Inner = onlyLoopOf(F, Passes);
  if (levelCount(F) == KFE_MAX_LEVELS || !Inner || Inner->needsTest() ||
      !isWholeIteration(*Inner, F) ||
      !mayReach(*Inner->L, MinCount, Passes.get<ScalarEvolutionAnalysis>(F)))
    return false;

  Subject.AddedLevels.push_back({buildFixedCounter(F)});
  ValueToValueMapTy Map;
  Function &Deeper = *(Subject.F = cloneWithLevel(F, Map));
  Inner = onlyLoopOf(Deeper, Passes);
  const OutlinedLoop Outlined = outline(*Inner);
  replaceLoop(*Inner, Passes.get<ScalarEvolutionAnalysis>(Deeper),
              [&](Emitter &B, Value *Count, const Values &Neutral) {
                TileCaller Own(B, *Outlined.Iteration, Neutral,
                               Outlined.liveIns());
                B.loop(Deeper.arg_end() - 1, Count, StridingIterations, "step",
                       [&](Value *Index) { Own.call(Index); });
                return Own.total();
              });
  inlineAllCalls(Deeper);
  Passes.run(Deeper, "mem2reg");
  return normalise(Deeper, Passes);
}

const Transformation kfe::schedule::StrideInnerLoop{
    "stride-inner-loop", strideInnerLoop, Form::Normal};
