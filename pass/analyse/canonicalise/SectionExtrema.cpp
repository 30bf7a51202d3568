#include "pass/analyse/canonicalise/SectionExtrema.h"
#include "pass/analyse/canonicalise/Checks.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/support/MemoryAccesses.h"

using namespace llvm;
using namespace kfe;

/// Whether \p Running is seen to stay as it is when \p Test meets a NaN.
static bool ignoresNaN(FCmpInst &Test, LoadInst &Running) {
  const bool Outcome = CmpInst::isUnordered(Test.getPredicate());
  auto Updates = [&](Instruction &I) {
    return isa<StoreInst>(I) && addressOf(I) == addressOf(Running);
  };
  return Test.hasNoNaNs() || all_of(Test.users(), [&](User *U) {
           if (auto *Choice = dyn_cast<SelectInst>(U))
             return Choice->getOperand(Outcome ? 1 : 2) == &Running;
           auto *Branch = dyn_cast<BranchInst>(U);
           BasicBlock *Skipped =
               Branch ? Branch->getSuccessor(Outcome) : nullptr;
           return Skipped && Skipped->getSinglePredecessor() &&
                  any_of(*Skipped, Updates);
         });
}

void kfe::checkSectionExtrema(ScratchLoop &Copy) {
  // OpenMP leaves the order open.
  if (Copy.Host.isImported())
    return;
  SmallPtrSet<const Value *, 2> Roots;
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase))
    if (const ReductionClause *Stated = Copy.sectionOf(*Clause).Reduction;
        Stated && is_contained({ReductionOperator::Min, ReductionOperator::Max},
                               Stated->Operator))
      Roots.insert(rootOf(Clause->getArgOperand(1)));
  for (Instruction *I : instructionsIn(*Copy.loop()))
    if (auto *Test = dyn_cast<FCmpInst>(I))
      for (unsigned Side : {0, 1}) {
        Value *Compared = Test->getOperand(Side),
              *Candidate = Test->getOperand(!Side);
        if (auto *Widened = dyn_cast<FPExtInst>(Compared))
          Compared = Widened->getOperand(0);
        auto *Running = dyn_cast<LoadInst>(Compared);
        if (Running && Roots.contains(rootOf(addressOf(*Running))) &&
            !ignoresNaN(*Test, *Running))
          addCheck(IRBuilder<>(Test).CreateFCmpUNO(Candidate, Candidate),
                   *Test);
      }
  Copy.invalidate();
}
