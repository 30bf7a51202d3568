#include "pass/analyse/canonicalise/EmptyLoops.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

/// What \p Test, in the header of \p L, gives on entry.
static std::optional<bool> firstOutcome(const ICmpInst &Test, const Loop &L,
                                        ScalarEvolution &SE) {
  ValueToSCEVMapTy Starts;
  for (PHINode &Phi : L.getHeader()->phis())
    if (SE.isSCEVable(Phi.getType()))
      Starts[&Phi] =
          SE.getSCEV(Phi.getIncomingValueForBlock(L.getLoopPreheader()));
  auto OnEntry = [&](unsigned Side) {
    return SCEVParameterRewriter::rewrite(SE.getSCEV(Test.getOperand(Side)), SE,
                                          Starts);
  };
  const auto *Left = dyn_cast<SCEVConstant>(OnEntry(0)),
             *Right = dyn_cast<SCEVConstant>(OnEntry(1));
  if (!Left || !Right)
    return std::nullopt;
  return ICmpInst::compare(Left->getAPInt(), Right->getAPInt(),
                           Test.getPredicate());
}

bool kfe::skipEmptyLoop(ScratchLoop &Copy) {
  Copy.invalidate();
  const auto Nest = Copy.loop()->getLoopsInPreorder();
  for (Loop *L : drop_begin(Nest)) {
    auto *Branch = dyn_cast<BranchInst>(L->getHeader()->getTerminator());
    auto *Test = Branch && Branch->isConditional()
                     ? dyn_cast<ICmpInst>(Branch->getCondition())
                     : nullptr;
    if (!Test || !L->getLoopPreheader() ||
        none_of(instructionsIn(*L), [](Instruction *I) {
          return isa<CallInst>(I) && !isa<IntrinsicInst>(I);
        }))
      continue;
    std::optional<bool> Outcome =
        firstOutcome(*Test, *L, Copy.get<ScalarEvolutionAnalysis>());
    if (Outcome && !L->contains(Branch->getSuccessor(!*Outcome))) {
      Branch->setCondition(ConstantInt::getBool(Test->getType(), *Outcome));
      return true;
    }
  }
  return false;
}
