#include "backend/structure/LoopEntry.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace kfe {

static bool testHoldsOnEntry(const Loop &L, ScalarEvolution &Evolution) {
  ICmpInst *Test = L.getLatchCmpInst();
  BasicBlock *Before = L.getLoopPredecessor();
  if (!Test || !Before)
    return false;
  BasicBlock *Latch = L.getLoopLatch();
  ICmpInst::Predicate Stays =
      Latch->getTerminator()->getSuccessor(0) == L.getHeader()
          ? Test->getPredicate()
          : Test->getInversePredicate();
  Value *Next = Test->getOperand(0);
  Value *Bound = Test->getOperand(1);
  if (L.isLoopInvariant(Next)) {
    std::swap(Next, Bound);
    Stays = ICmpInst::getSwappedPredicate(Stays);
  }
  // With two such phis, there is no telling whose variable the test reads.
  const PHINode *Counter =
      find_singleton<PHINode>(L.getHeader()->phis(), [&](PHINode &Phi, bool) {
        return Phi.getIncomingValueForBlock(Latch) == Next ? &Phi : nullptr;
      });
  return Counter && L.isLoopInvariant(Bound) &&
         Evolution.isLoopEntryGuardedByCond(
             &L, Stays,
             Evolution.getSCEV(Counter->getIncomingValueForBlock(Before)),
             Evolution.getSCEV(Bound));
}

DenseSet<const Loop *> findEnteredLoops(Function &F, DominatorTree &Dominators,
                                        LoopInfo &Loops) {
  DenseSet<const Loop *> Entered;
  // This is only for looks, and ScalarEvolution recurses along operands.
  constexpr unsigned MaxInstructions = 5000;
  if (F.getInstructionCount() > MaxInstructions)
    return Entered;
  TargetLibraryInfoImpl Known(F.getParent()->getTargetTriple());
  TargetLibraryInfo Library(Known);
  AssumptionCache Assumptions(F);
  ScalarEvolution Evolution(F, Library, Assumptions, Dominators, Loops);
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (testHoldsOnEntry(*L, Evolution))
      Entered.insert(L);
  return Entered;
}

} // namespace kfe
