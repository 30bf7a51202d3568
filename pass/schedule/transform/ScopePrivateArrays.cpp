// A work array is often declared once for a whole nest, although each line of
// the nest fills it before use. Wherever it is declared, it moves to the
// innermost loops whose iterations read only what they have written, so that
// those iterations no longer share it.

#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Form.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Scopes.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

class Scoper {
public:
  Scoper(AllocaInst &Array, Optimiser &Passes)
      : Array(Array), F(*Array.getFunction()), Passes(Passes),
        Accesses(accessesOf(Array)) {}

  bool run();

private:
  size_t readsIn(const Loop *L) const {
    return count_if(Accesses, [&](Instruction *I) {
      return I->mayReadFromMemory() && (!L || L->contains(I));
    });
  }
  bool findScopesAmong(ArrayRef<Loop *> Siblings, size_t Reads);
  bool findScopes(Loop &L);
  void moveInto(Loop &L);

  AllocaInst &Array;
  Function &F;
  Optimiser &Passes;
  SmallVector<Instruction *> Accesses;
  SmallVector<Loop *> Scopes;
};

} // namespace

/// Returns whether the scopes that it has added hold all the \p Reads.
bool Scoper::findScopesAmong(ArrayRef<Loop *> Siblings, size_t Reads) {
  for (Loop *L : Siblings)
    Reads -= readsIn(L);
  const size_t Before = Scopes.size();
  if (Reads == 0 && all_of(Siblings, [&](Loop *L) { return findScopes(*L); }))
    return true;
  Scopes.truncate(Before);
  return false;
}

bool Scoper::findScopes(Loop &L) {
  if (findScopesAmong(L.getSubLoops(), readsIn(&L)))
    return true;
  Value *Bytes = ConstantInt::get(Type::getInt64Ty(F.getContext()),
                                  *Array.getAllocationSize(F.getDataLayout()));
  // A store that has been hoisted out of the loop would serve every iteration.
  // A loop that has been merged with another has no count.
  const bool IsDeclared =
      isDeclaredIn(Array, L) &&
      Passes.get<ScalarEvolutionAnalysis>(F).hasLoopInvariantBackedgeTakenCount(
          &L) &&
      all_of(Accesses, [&](Instruction *I) { return L.contains(I); });
  if (!IsDeclared &&
      mayReadUnwritten(L, Array, *Bytes, Passes.functionAnalyses()))
    return false;
  Scopes.push_back(&L);
  return true;
}

void Scoper::moveInto(Loop &L) {
  auto &Dominators = Passes.get<DominatorTreeAnalysis>(F);
  auto &Loops = Passes.get<LoopAnalysis>(F);
  Instruction *Own = IRBuilder<>(&Array).Insert(Array.clone(), Array.getName());
  BasicBlock *Start = nullptr;
  for (Instruction *Access : Accesses) {
    if (!L.contains(Access))
      continue;
    BasicBlock *Block = Access->getParent();
    Start = Start ? Dominators.findNearestCommonDominator(Start, Block) : Block;
    FlatAddress Place(*Access);
    IRBuilder<> B(Access);
    auto *Indexed = dyn_cast<GetElementPtrInst>(addressOf(*Access));
    addressUse(*Access)->set(
        Indexed ? B.CreateGEP(Indexed->getSourceElementType(), Own, Place.Index)
                : Own);
  }
  while (Loops.getLoopFor(Start) != &L)
    Start = Dominators[Start]->getIDom()->getBlock();
  IRBuilder<>(Start, Start->getFirstInsertionPt()).CreateLifetimeStart(Own);
}

bool Scoper::run() {
  if (!all_of(Accesses,
              [](Instruction *I) { return isNormalAddress(addressOf(*I)); }) ||
      !findScopesAmong(Passes.get<LoopAnalysis>(F).getTopLevelLoops(),
                       readsIn(nullptr)))
    return false;
  for (Loop *L : Scopes)
    moveInto(*L);
  return !Scopes.empty();
}

static bool scopePrivateArrays(Body &Subject, const Step &,
                               const Environment &Env) {
  Function &F = *Subject.F;
  SmallVector<AllocaInst *> Arrays;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I);
        Array && !isTeamVariable(*Array))
      Arrays.push_back(Array);
  if (F.getInstructionCount() > MaxTunedInstructions)
    return false;
  bool Changed = false;
  for (AllocaInst *Array : Arrays)
    Changed |= Scoper(*Array, Env.Passes).run();
  if (Changed)
    Env.Passes.run(F, "dce");
  return Changed;
}

const Transformation kfe::schedule::ScopePrivateArrays{
    "scope-private-arrays", scopePrivateArrays, Form::Any};
