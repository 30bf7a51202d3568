// Unrolling turns a small private array into registers, and lets the loop
// around be treated as the innermost.

#include "pass/ir/Iteration.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// LICM reassociates sums, which loses the flags that show they do not wrap.
static void markExactExtensions(Function &F) {
  SmallVector<Instruction *> Exact(make_pointer_range(
      make_filter_range(instructions(F), IsaPred<SExtInst, ZExtInst>)));
  for (unsigned Level : seq(levelCount(F))) {
    LaneShapes Shapes(F, Level);
    erase_if(Exact, [&](Instruction *I) {
      return Shapes.of(I).Kind == Shape::Varying;
    });
  }
  for (Instruction *I : Exact)
    I->setMetadata(ExactMetadata, MDNode::get(F.getContext(), {}));
}

static bool unrollShortLoops(Body &Subject, const Step &,
                             const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  auto LoopCount = [&] {
    return Passes.get<LoopAnalysis>(F).getLoopsInPreorder().size();
  };
  const size_t LoopsBefore = LoopCount(), SizeBefore = F.getInstructionCount();
  if (LoopsBefore == 0)
    return false;
  Passes.run(
      F, "loop-unroll<O3;no-partial;no-runtime;no-peeling;no-upperbound>,sroa");
  if (F.getInstructionCount() > MaxTunedInstructions || !normalise(F, Passes))
    return false;
  if (LoopCount() == LoopsBefore)
    return F.getInstructionCount() != SizeBefore;
  if (LoopCount() == 0)
    return true;
  markExactExtensions(F);
  Passes.run(F, "loop-mssa(licm)");
  return normalise(F, Passes);
}

const Transformation kfe::schedule::UnrollShortLoops{
    "unroll-short-loops", unrollShortLoops, Form::Normal};
