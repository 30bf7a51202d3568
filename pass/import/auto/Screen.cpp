#include "pass/import/auto/Screen.h"
#include "pass/analyse/canonicalise/Inlining.h"
#include "pass/builtins/Builtins.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/MemoryBuiltins.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;

/// Of unoptimised code. Nobody has asked for the time that more would take.
constexpr uint64_t MaxAutomaticInstructions = 10000;
/// A loop with more is likely to run the stages of a computation.
constexpr long MaxCalledNests = 3;
/// A nest with fewer iterations is part of some larger step.
constexpr uint64_t MinIterations = 256;

static Function *visibleCallee(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  auto *Callee =
      Call ? dyn_cast<Function>(
                 Call->getCalledOperand()->stripPointerCastsAndAliases())
           : nullptr;
  return Callee && !Callee->empty() ? Callee : nullptr;
}

/// Fortran has no pragma of KFE's, but it has `!dir$ novector`.
static bool isKeptOut(const Instruction &Branch) {
  MDNode *ID = Branch.getMetadata(LLVMContext::MD_loop);
  MDNode *Vectorises = findOptionMDForLoopID(ID, "llvm.loop.vectorize.enable");
  return findOptionMDForLoopID(ID, SerialProperty) ||
         (Vectorises && Vectorises->getNumOperands() == 2 &&
          mdconst::extract<ConstantInt>(Vectorises->getOperand(1))->isZero());
}

static bool closesParallelLoop(const Instruction &Branch) {
  return findOptionMDForLoopID(Branch.getMetadata(LLVMContext::MD_loop),
                               "kfe.parallel");
}

static bool isObstacle(const Instruction &I, const TargetLibraryInfo &Library) {
  if (I.isAtomic() || I.isVolatile() || isKeptOut(I) || closesParallelLoop(I))
    return true;
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call || isa<IntrinsicInst>(I) || visibleCallee(I))
    return false;
  // An iteration may have scratch on the heap.
  const Function *Callee = Call->getCalledFunction();
  return !Callee ||
         !(isLibraryFunction(*Callee) || characterTableEntryBytes(I) ||
           Callee->getName() == "malloc" || isAllocationFn(Call, &Library) ||
           getFreedOperand(Call, &Library));
}

ContentScreen::Summary ContentScreen::summarise(ArrayRef<BasicBlock *> Blocks) {
  Summary All;
  for (BasicBlock *Block : Blocks) {
    const auto &Library =
        FAM.getResult<TargetLibraryAnalysis>(*Block->getParent());
    const unsigned Depth =
        FAM.getResult<LoopAnalysis>(*Block->getParent()).getLoopDepth(Block);
    for (Instruction &I : *Block) {
      Function *Callee = visibleCallee(I);
      Summary Part = Callee ? summarise(*Callee) : Summary{nullptr, 1};
      // A function that is being summarised stands for a recursion.
      if (isObstacle(I, Library) || Part.Instructions == 0)
        Part.Obstacle = &I;
      All.Instructions = SaturatingAdd(All.Instructions, Part.Instructions);
      All.Depth = std::max(All.Depth, Part.Depth + Depth);
      if ((All.Obstacle = Part.Obstacle))
        return All;
    }
  }
  return All;
}

/// Failed checks and exceptions are left to the host.
ContentScreen::Summary ContentScreen::summarise(Function &F) {
  if (auto [Earlier, IsNew] = Known.try_emplace(&F); !IsNew)
    return Earlier->second;
  Summary Whole = summarise(blocksThatReturn(F).getArrayRef());
  Whole.Instructions = std::max<uint64_t>(Whole.Instructions, 1);
  return Known[&F] = Whole;
}

Error ContentScreen::check(const Loop &L) {
  const Summary Body = summarise(L.getBlocks());
  Instruction *Obstacle = Body.Obstacle;
  if (!Obstacle)
    return Body.Instructions <= MaxAutomaticInstructions
               ? Error::success()
               : refuse(Reason::Large, nullptr,
                        Twine(MaxAutomaticInstructions) +
                            " instructions, with what it calls");
  if (Obstacle->isAtomic() || Obstacle->isVolatile())
    return refuse(Reason::Observable, Obstacle,
                  Obstacle->isAtomic() ? "an atomic" : "a volatile");
  if (auto *Call = dyn_cast<CallBase>(Obstacle))
    return refuseCall(*Call);
  return refuse(isKeptOut(*Obstacle) ? Reason::KeptOut : Reason::HasDirective,
                Obstacle);
}

unsigned ContentScreen::depthOfCall(const Instruction &I) {
  Function *Callee = visibleCallee(I);
  return Callee ? summarise(*Callee).Depth : 0;
}

/// How often the innermost bodies of \p L run at most, if that is known.
static uint64_t mostIterations(const Loop &L, ScalarEvolution &SE) {
  uint64_t Inside = L.isInnermost();
  for (const Loop *Inner : L)
    Inside = SaturatingAdd(Inside, mostIterations(*Inner, SE));
  const unsigned Count = SE.getSmallConstantMaxTripCount(&L);
  return Count ? SaturatingMultiply<uint64_t>(Inside, Count) : UINT64_MAX;
}

/// Whether \p Counter decides nothing but when its loop ends.
static bool onlyCounts(const PHINode &Counter, const Loop &L) {
  auto IsExitTest = [&](const User *U) {
    return isa<ICmpInst>(U) && L.isLoopExiting(cast<ICmpInst>(U)->getParent());
  };
  return all_of(Counter.users(), [&](const User *U) {
    return IsExitTest(U) || !L.contains(cast<Instruction>(U)) ||
           (isa<BinaryOperator>(U) && all_of(U->users(), [&](const User *Next) {
              return Next == &Counter || IsExitTest(Next);
            }));
  });
}

Error kfe::checkCounters(const Loop &L, ScalarEvolution &SE,
                         ContentScreen &Contents) {
  auto CallsOfDepth = [&](unsigned Least) {
    return count_if(instructionsIn(L), [&](Instruction *I) {
      return Contents.depthOfCall(*I) >= Least;
    });
  };
  if (CallsOfDepth(2) > MaxCalledNests)
    return refuse(Reason::Large, nullptr,
                  Twine(MaxCalledNests) + " calls of nested loops");
  if (mostIterations(L, SE) < MinIterations && CallsOfDepth(1) == 0)
    return refuse(Reason::Short, nullptr, Twine(MinIterations));
  // An iterator of class type is still in memory, and leaves the count unknown.
  if (SE.hasLoopInvariantBackedgeTakenCount(&L) &&
      all_of(L.getHeader()->phis(),
             [&](const PHINode &Phi) { return onlyCounts(Phi, L); }))
    return refuse(Reason::Repeats, nullptr);
  return Error::success();
}
