// Where each lane walks along a row of its own, several steps together touch
// a run of adjacent elements, which transpose-runs can move as a vector.

#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxUnrolledSize = 600;

/// The copies of \p L's body that would fill the longest run of a walk.
static unsigned copiesFor(Loop &L, const LaneShapes &Shapes,
                          const Target &Device, ScalarEvolution &SE) {
  SmallVector<Instruction *> Body = instructionsIn(L);
  uint64_t Copies = 1;
  for (Instruction *I : Body)
    if (uint64_t Step = stepAlongRow(*I, L, Shapes, SE))
      Copies = std::max(Copies, Device.runLength(accessedBytes(*I)) *
                                    accessedBytes(*I) / Step);
  return bit_floor(std::min<uint64_t>(Copies, MaxUnrolledSize / Body.size()));
}

static bool unrollRowWalks(Body &Subject, const Step &Given,
                           const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  auto &Loops = Passes.get<LoopAnalysis>(F);
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  SmallVector<std::pair<Loop *, unsigned>> Walks;
  const LaneShapes Shapes(F, Given.get("level"));
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost() && L->getNumBlocks() == 1 &&
        !Shapes.isMasked(L->getHeader()))
      if (unsigned Copies = copiesFor(*L, Shapes, Env.Device, SE); Copies > 1)
        Walks.emplace_back(L, Copies);

  bool Changed = false;
  for (auto [L, Copies] : Walks) {
    UnrollLoopOptions Options = {};
    Options.Count = Copies;
    Options.Runtime = SE.getSmallConstantTripMultiple(L) % Copies != 0;
    Options.AllowExpensiveTripCount = true;
    Changed |=
        UnrollLoop(L, Options, &Loops, &SE,
                   &Passes.get<DominatorTreeAnalysis>(F),
                   &Passes.get<AssumptionAnalysis>(F),
                   &Passes.get<TargetIRAnalysis>(F), /*ORE=*/nullptr,
                   /*PreserveLCSSA=*/true) != LoopUnrollResult::Unmodified;
  }
  if (!Changed)
    return false;
  Passes.run(F, "simplifycfg,early-cse<memssa>");
  return normalise(F, Passes);
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::UnrollRowWalks{
    "unroll-row-walks", unrollRowWalks, Form::Normal, Parameters};
