// Iterations are independent, so they may all finish one inner loop before any
// begins the next. Only arrays can carry results from one to the other.

#include "pass/ir/Iteration.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Every part repeats what is outside the loops.
static bool canRepeat(Instruction &I) {
  return isHint(I) || !I.mayReadOrWriteMemory() || readsConstantArray(I);
}

static bool canDistribute(Function &F, const LoopInfo &Loops) {
  auto PartOf = [&](Instruction *I) -> Loop * {
    Loop *L = Loops.getLoopFor(I->getParent());
    return L ? L->getOutermostLoop() : nullptr;
  };
  for (Instruction &I : instructions(F))
    if (isa<AllocaInst>(I) ? !all_equal(map_range(accessesOf(I), PartOf))
                           : !PartOf(&I) && !canRepeat(I))
      return false;
  return F.getReturnType()->isVoidTy() && !hasSectionReduction(F) &&
         all_of(Loops, [](Loop *L) {
           return L->getUniqueExitBlock()->phis().empty();
         });
}

static bool distribute(Body &Subject, const Step &Given,
                       const Environment &Env) {
  Function &F = *Subject.F;
  auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  // LoopInfo lists them from last to first.
  const SmallVector<Loop *> Parts(reverse(Loops));
  if (Parts.size() < 2 || Given.get("part") >= Parts.size() ||
      !canDistribute(F, Loops))
    return false;
  for (Loop *L : Parts)
    if (L != Parts[Given.get("part")])
      deleteDeadLoop(L, &Env.Passes.get<DominatorTreeAnalysis>(F), nullptr,
                     &Loops);
  Env.Passes.run(F, "adce");
  return normalise(F, Env.Passes);
}

static constexpr Parameter Parameters[] = {{"part", 0, 0, 1000}};
const Transformation kfe::schedule::Distribute{"distribute", distribute,
                                               Form::Normal, Parameters};
