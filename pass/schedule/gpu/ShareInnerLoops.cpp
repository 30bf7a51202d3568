// On each path down the tree of loops, a work-group shares the long and
// independent one whose accesses coalesce best. The private
// arrays around those loops become the group's.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/gpu/GroupWork.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Normalise.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinCount = 64;
constexpr unsigned MaxSharedLoops = 8, MaxReductions = 2;
/// An instruction that a whole group waits for, in memory transactions.
constexpr double SequentialCost = 0.25;

static std::optional<InnerLoop> asShareable(Loop &L, ScalarEvolution &SE) {
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE, Proof::Tested);
  if (!Inner || Inner->hasOrderedSum() || !Inner->Irregular.empty() ||
      expectedCount(L, SE) < MinCount ||
      Inner->Reductions.size() > MaxReductions ||
      any_of(Inner->Scratch, [](AllocaInst *Array) {
        return *Array->getAllocationSize(Array->getDataLayout()) >
               GPUTarget.PrivateBytes;
      }))
    return std::nullopt;
  return Inner;
}

/// Adds the headers of the loops to share, and returns what \p L then costs.
static double choose(Loop &L, const Environment &Env,
                     SmallVectorImpl<BasicBlock *> &Shared) {
  Function &F = *L.getHeader()->getParent();
  auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  const double Runs = expectedRuns(*L.getHeader(), Loops, SE);
  const size_t Before = Shared.size();
  double Within = 0;
  for (BasicBlock *Block : L.blocks())
    if (Loops.getLoopFor(Block) == &L)
      Within += Runs * Block->size() * SequentialCost;
  for (Loop *Sub : L)
    Within += choose(*Sub, Env, Shared);

  std::optional<InnerLoop> Inner = asShareable(L, SE);
  Function *Outlined = Inner ? outline(*Inner).Iteration : nullptr;
  if (!Outlined || !normalise(*Outlined, Env.Passes))
    return Within;
  const double Own =
      Runs *
      estimateCost(LaneShapes(*Outlined, 0), Env.Device, Env.Passes).Memory;
  if (Own > Within)
    return Within;
  Shared.truncate(Before);
  Shared.push_back(L.getHeader());
  return Own;
}

static bool shareInnerLoops(Body &Subject, const Step &,
                            const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  SmallVector<BasicBlock *> Shared;
  Subject.Estimate = {};
  for (Loop *L : Passes.get<LoopAnalysis>(F))
    Subject.Estimate.Memory += choose(*L, Env, Shared);
  const SequentialWork Rest(Passes.get<LoopAnalysis>(F), F, Shared);
  if (Shared.empty() || Shared.size() > MaxSharedLoops || !Rest.IsPossible ||
      hasSectionReduction(F))
    return false;

  // Drivers have more trouble with barriers in loops.
  Subject.HasNestedBarriers = any_of(Shared, [&](BasicBlock *Header) {
    return Passes.get<LoopAnalysis>(F).getLoopDepth(Header) > 1;
  });
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I))
      shareInGroup(*Array);
  for (BasicBlock *Header : Shared) {
    auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
    std::optional<InnerLoop> Inner =
        asShareable(*Passes.get<LoopAnalysis>(F).getLoopFor(Header), SE);
    if (!Inner)
      return false;
    for (AllocaInst *Own : Inner->Scratch)
      keepInWorkItem(*Own);
    const OutlinedLoop Outlined = outline(*Inner);
    shareLoop(*Inner, Outlined, SE, sharingItems(Env.Device));
    Passes.forget(F);
  }
  Rest.leaveToFirstItem(F, Passes);
  finishSharing(F);
  return true;
}

const Transformation kfe::schedule::ShareInnerLoops{
    "share-inner-loops", shareInnerLoops, Form::Normal};
