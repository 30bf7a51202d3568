#include "pass/check/Runs.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/transform/Normalise.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static void hoistIfInvariant(Instruction &Load, LoopInfo &Loops,
                             DominatorTree &Dominators) {
  bool Changed = false;
  for (Loop *L = Loops.getLoopFor(Load.getParent());
       L && L->getExitingBlock() &&
       Dominators.dominates(Load.getParent(), L->getExitingBlock()) &&
       L->makeLoopInvariant(Load.getOperand(0), Changed);
       L = L->getParentLoop())
    Load.moveBefore(L->getLoopPreheader()->getTerminator()->getIterator());
}

Function *kfe::exposeRuns(Function &Iteration, Optimiser &Passes) {
  Function *F = clone(Iteration);
  Passes.run(*F, "loop(loop-rotate)");
  if (!normalise(*F, Passes)) {
    Passes.forget(*F);
    F->eraseFromParent();
    return clone(Iteration);
  }
  DenseSet<Instruction *> Fixed;
  for (Argument *Array : parametersIn(Role::Array, *F))
    if (auto Accesses = accessesOf(*Array); all_of(Accesses, IsaPred<LoadInst>))
      Fixed.insert_range(Accesses);
  for (BasicBlock *Block : ReversePostOrderTraversal(F))
    for (Instruction &I : make_early_inc_range(*Block))
      if (Fixed.contains(&I))
        hoistIfInvariant(I, Passes.get<LoopAnalysis>(*F),
                         Passes.get<DominatorTreeAnalysis>(*F));
  Passes.forget(*F);
  return F;
}

/// How often \p Block runs each time that \p L does, or null.
static const SCEV *timesRun(BasicBlock *Block, const Loop &L, Type *Wide,
                            ScalarEvolution &SE, DominatorTree &Dominators) {
  const SCEV *Repeats = SE.getBackedgeTakenCount(&L);
  BasicBlock *Test = L.getExitingBlock(), *Latch = L.getLoopLatch();
  if (isa<SCEVCouldNotCompute>(Repeats) || !Test || !Latch ||
      !Dominators.dominates(Block, Latch))
    return nullptr;
  return SE.getAddExpr(SE.getTruncateOrZeroExtend(Repeats, Wide),
                       SE.getConstant(Wide, Dominators.dominates(Block, Test)));
}

std::optional<Run> kfe::expandRun(Instruction &Access, uint64_t Size,
                                  Optimiser &Passes) {
  Function &F = *Access.getFunction();
  Loop *L = Passes.get<LoopAnalysis>(F).getLoopFor(Access.getParent());
  // The trips of a parallel loop must be told apart.
  if (!L || isMarkedIndependent(*L) || !L->getLoopPreheader())
    return std::nullopt;
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  Type *Wide = Type::getInt64Ty(F.getContext());
  const auto *Address = dyn_cast<SCEVAddRecExpr>(
      SE.getPtrToIntExpr(SE.getSCEV(*addressUse(Access)), Wide));
  const SCEV *Count = timesRun(Access.getParent(), *L, Wide, SE,
                               Passes.get<DominatorTreeAnalysis>(F));
  if (!Address || Address->getLoop() != L || !Count)
    return std::nullopt;

  const SCEV *Element = SE.getConstant(Wide, Size);
  const SCEV *Bytes = SE.getMulExpr(Count, Element);
  const SCEV *Begin = Address->getStart();
  const SCEV *Step = Address->getStepRecurrence(SE);
  if (Step == SE.getNegativeSCEV(Element))
    Begin = SE.getMinusSCEV(SE.getAddExpr(Begin, Element), Bytes);
  else if (Step != Element)
    return std::nullopt;

  Instruction *Before = L->getLoopPreheader()->getTerminator();
  SCEVExpander Expander(SE, "run", /*PreserveLCSSA=*/false);
  if (!Expander.isSafeToExpandAt(Begin, Before) ||
      !Expander.isSafeToExpandAt(Bytes, Before))
    return std::nullopt;
  return Run{Before, Expander.expandCodeFor(Begin, Wide, Before),
             Expander.expandCodeFor(Bytes, Wide, Before)};
}
