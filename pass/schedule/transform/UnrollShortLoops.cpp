// Unrolling turns a small private array into registers, and lets the loop
// around be treated as the innermost.

#include "pass/ir/Iteration.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A nest is unrolled whole if it then has at most so many operations, not
/// counting integers and private arrays, which mostly fold away.
constexpr unsigned MaxNestOperations = 800, MaxNestCount = 28;
constexpr unsigned MaxUnrolledInstructions = 2400, MaxTriangleDepth = 3;
constexpr const char *FullUnrolling = "llvm.loop.unroll.full";

static bool isPrivateAccess(const Instruction &I) {
  return addressOf(I) && isa<AllocaInst>(rootOf(addressOf(I)));
}

static bool readsTable(const Instruction &I) {
  return isa<LoadInst>(I) && !contentsOf(*rootOf(addressOf(I))).empty();
}

/// Replaces the loads of a table's known elements.
static bool foldTables(Function &F) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!readsTable(I))
      continue;
    APInt Offset(64, 0);
    const std::string Bytes =
        contentsOf(*addressOf(I)->stripAndAccumulateConstantOffsets(
            F.getDataLayout(), Offset, /*AllowNonInbounds=*/true));
    if (Offset.uge(Bytes.size()))
      continue;
    if (Constant *Element = ConstantFoldLoadFromConst(
            ConstantDataArray::getString(F.getContext(), Bytes), I.getType(),
            Offset, F.getDataLayout())) {
      I.replaceAllUsesWith(Element);
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

/// The most iterations of \p L, if its count becomes a constant once the loops
/// around it, up to \p Nest, are unrolled. Otherwise 0.
static unsigned unrolledCount(Loop &L, const Loop &Nest, ScalarEvolution &SE) {
  const SCEV *Last = SE.getBackedgeTakenCount(&L);
  const bool IsKnown = !isa<SCEVCouldNotCompute>(Last) &&
                       !SCEVExprContains(Last, [&](const SCEV *Part) {
                         const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part);
                         return isa<SCEVUnknown>(Part) ||
                                (Counter && !Nest.contains(Counter->getLoop()));
                       });
  return IsKnown ? SE.getSmallConstantMaxTripCount(&L) : 0;
}

/// The size of \p L once \p Nest is unrolled whole, or nothing if it should not
/// be.
static std::optional<unsigned> unrolledSize(Loop &L, const Loop &Nest,
                                            ScalarEvolution &SE) {
  const unsigned Count = unrolledCount(L, Nest, SE);
  auto Operations = [](const Loop &Of) -> unsigned {
    return count_if(instructionsIn(Of), [](Instruction *I) {
      return !isa<PHINode>(I) && !isPrivateAccess(*I) && !readsTable(*I) &&
             (addressOf(*I) || I->getType()->isFloatingPointTy());
    });
  };
  unsigned Size = Operations(L) + 1;
  for (Loop *Inner : L) {
    std::optional<unsigned> Own = unrolledSize(*Inner, Nest, SE);
    if (!Own)
      return std::nullopt;
    Size += *Own - Operations(*Inner);
  }
  if (Count == 0 || Count > MaxNestCount || Count * Size > MaxNestOperations)
    return std::nullopt;
  return Count * Size;
}

/// Asks for the short nests over private arrays and tables to be unrolled,
/// which LLVM would judge by their size before the arrays are gone.
static void markNests(Loop &L, ScalarEvolution &SE) {
  if (unrolledSize(L, L, SE) && any_of(instructionsIn(L), [](Instruction *I) {
        return isPrivateAccess(*I) || readsTable(*I);
      })) {
    for (Loop *Each : L.getLoopsInPreorder())
      addStringMetadataToLoop(Each, FullUnrolling, 1);
    return;
  }
  for (Loop *Inner : L)
    markNests(*Inner, SE);
}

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

static bool unrollShortLoops(Body &Subject, const Step &Given,
                             const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  auto LoopCount = [&] {
    return Passes.get<LoopAnalysis>(F).getLoopsInPreorder().size();
  };
  const size_t LoopsBefore = LoopCount(), SizeBefore = F.getInstructionCount();
  if (LoopsBefore == 0)
    return false;
  if (Given.get("nests"))
    for (Loop *L : Passes.get<LoopAnalysis>(F))
      markNests(*L, Passes.get<ScalarEvolutionAnalysis>(F));
  // A triangle's inner loops get their counts from the round before.
  for (unsigned Round = 0; Round < MaxTriangleDepth; ++Round) {
    Passes.run(F, "loop-unroll<O3;no-partial;no-runtime;no-peeling;"
                  "no-upperbound>,sroa");
    if (none_of(Passes.get<LoopAnalysis>(F).getLoopsInPreorder(),
                [](Loop *L) { return findOptionMDForLoop(L, FullUnrolling); }))
      break;
  }
  if (foldTables(F) || Given.get("nests"))
    Passes.run(F, "instsimplify,simplifycfg,sroa,early-cse<memssa>,dse,adce");
  if (F.getInstructionCount() > (Given.get("nests") ? MaxUnrolledInstructions
                                                    : MaxTunedInstructions) ||
      !normalise(F, Passes))
    return false;
  if (LoopCount() == LoopsBefore)
    return F.getInstructionCount() != SizeBefore;
  if (LoopCount() == 0)
    return true;
  markExactExtensions(F);
  Passes.run(F, "loop-mssa(licm)");
  return normalise(F, Passes);
}

static constexpr Parameter Parameters[] = {{"nests", 0, 0, 1}};
const Transformation kfe::schedule::UnrollShortLoops{
    "unroll-short-loops", unrollShortLoops, Form::Normal, Parameters};
