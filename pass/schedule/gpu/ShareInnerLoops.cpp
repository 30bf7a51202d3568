// On each path down the tree of loops, a work-group shares the long and
// independent one whose accesses coalesce best. A nest of short loops counts as
// one. The private arrays around those loops become the group's.

#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Cost.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/gpu/GroupWork.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/NewLevel.h"
#include "pass/schedule/transform/Normalise.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinCount = 64;
constexpr unsigned MaxReductions = 2, MaxParts = 1024;
/// The barriers around a shared loop, in instructions.
constexpr double BarrierCost = 40;
/// An instruction that a whole group waits for, in memory transactions.
constexpr double SequentialCost = 0.25;

/// Makes each call of \p Iteration run one iteration of the loops that are its
/// whole body, as far as those are independent and of constant length. Returns
/// how many calls now do what one did.
static unsigned collapseBody(Function &Iteration, Optimiser &Passes) {
  unsigned Parts = 1;
  while (normalise(Iteration, Passes) && Parts <= MaxParts) {
    std::optional<InnerLoop> Inner = onlyLoopOf(Iteration, Passes);
    const unsigned Count = Inner
                               ? Passes.get<ScalarEvolutionAnalysis>(Iteration)
                                     .getSmallConstantTripCount(Inner->L)
                               : 0;
    if (Count == 0 || Count > MaxParts || !Inner->Irregular.empty() ||
        !Inner->Reductions.empty() || !isWholeIteration(*Inner, Iteration))
      break;
    // With constant strides, the test folds away.
    if (!match(Inner->Footprints.emit(Inner->Count), m_One()))
      break;
    Argument *Index = indexOf(Iteration, 0);
    IRBuilder<> B(&*Iteration.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *Outer = B.CreateUDiv(Index, B.getInt64(Count));
    Index->replaceUsesWithIf(Outer,
                             [&](Use &U) { return U.getUser() != Outer; });
    Inner->runOnly(B.CreateURem(Index, B.getInt64(Count)));
    Parts *= Count;
  }
  return Parts;
}

namespace {

/// A loop whose iterations, or Parts of each, a group can deal out.
struct Shareable {
  InnerLoop Inner;
  OutlinedLoop Outlined;
  unsigned Parts;
  double Count;
};

/// Of one iteration of the function.
struct SharedCost {
  /// Transactions, and the instructions that the whole group waits for.
  double Memory = 0;
  /// All instructions, and those that one work-item runs.
  double Work = 0, Span = 0;

  void operator+=(const SharedCost &Other) {
    Memory += Other.Memory;
    Work += Other.Work;
    Span += Other.Span;
  }
};

} // namespace

static bool fitsWorkItem(const AllocaInst *Array) {
  return *Array->getAllocationSize(Array->getDataLayout()) <=
         GPUTarget.PrivateBytes;
}

static std::optional<Shareable> outlineToShare(Loop &L, Optimiser &Passes) {
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(*L.getHeader()->getParent());
  const double Count = expectedCount(L, SE);
  const bool IsShort = Count < MinCount;
  if (IsShort && (L.getSubLoops().size() != 1 ||
                  !SE.getSmallConstantTripCount(L.getSubLoops().front())))
    return std::nullopt;
  std::optional<InnerLoop> Inner = analyseInnerLoop(L, SE, Proof::Tested);
  if (!Inner || Inner->hasOrderedSum() || !Inner->Irregular.empty() ||
      Inner->Reductions.size() > MaxReductions ||
      !all_of(Inner->Scratch, fitsWorkItem))
    return std::nullopt;
  const OutlinedLoop Outlined = outline(*Inner);
  const unsigned Parts =
      IsShort ? collapseBody(*Outlined.Iteration, Passes) : 1;
  if (Count * Parts < MinCount)
    return std::nullopt;
  return Shareable{*Inner, Outlined, Parts, Count * Parts};
}

/// Adds the headers of the loops to share, and returns what \p L then costs.
static SharedCost choose(Loop &L, const Environment &Env,
                         SmallVectorImpl<BasicBlock *> &Shared) {
  Function &F = *L.getHeader()->getParent();
  auto &Loops = Env.Passes.get<LoopAnalysis>(F);
  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  const double Runs = expectedRuns(*L.getHeader(), Loops, SE);
  const size_t Before = Shared.size();
  SharedCost Within;
  for (BasicBlock *Block : L.blocks())
    if (const double Work = Runs * Block->size(); Loops.getLoopFor(Block) == &L)
      Within += {Work * SequentialCost, Work, Work};
  for (Loop *Sub : L)
    Within += choose(*Sub, Env, Shared);

  std::optional<Shareable> Own = outlineToShare(L, Env.Passes);
  if (!Own || !normalise(*Own->Outlined.Iteration, Env.Passes))
    return Within;
  const double Memory = Runs * Own->Parts *
                        estimateCost(LaneShapes(*Own->Outlined.Iteration, 0),
                                     Env.Device, Env.Passes)
                            .Memory;
  if (Memory > Within.Memory)
    return Within;
  Shared.truncate(Before);
  Shared.push_back(L.getHeader());
  const double Items = std::min<double>(Own->Count, sharingItems(Env.Device));
  return {Memory, Within.Work,
          Within.Work / Items + Runs / expectedCount(L, SE) * BarrierCost};
}

static bool shareInnerLoops(Body &Subject, const Step &,
                            const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  SmallVector<BasicBlock *> Shared;
  SharedCost Total;
  for (Loop *L : Passes.get<LoopAnalysis>(F))
    Total += choose(*L, Env, Shared);
  Subject.Estimate = {Total.Work, Total.Span, Total.Memory};
  const SequentialWork Rest(Passes.get<LoopAnalysis>(F), F, Shared);
  if (Shared.empty() || !Rest.IsPossible || hasSectionReduction(F))
    return false;

  // Drivers have more trouble with barriers in loops.
  Subject.HasNestedBarriers = any_of(Shared, [&](BasicBlock *Header) {
    return Passes.get<LoopAnalysis>(F).getLoopDepth(Header) > 1;
  });
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I))
      shareInGroup(*Array);
  for (BasicBlock *Header : Shared) {
    std::optional<Shareable> Each =
        outlineToShare(*Passes.get<LoopAnalysis>(F).getLoopFor(Header), Passes);
    if (!Each)
      return false;
    for (Instruction &I : Each->Outlined.Iteration->getEntryBlock())
      if (auto *Own = dyn_cast<AllocaInst>(&I))
        keepInWorkItem(*Own);
    shareLoop(Each->Inner, Each->Outlined,
              Passes.get<ScalarEvolutionAnalysis>(F), sharingItems(Env.Device),
              Each->Parts);
    Passes.forget(F);
  }
  Rest.leaveToFirstItem(F, Passes);
  finishSharing(F);
  return true;
}

const Transformation kfe::schedule::ShareInnerLoops{
    "share-inner-loops", shareInnerLoops, Form::Normal};
