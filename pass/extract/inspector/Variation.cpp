#include "pass/extract/inspector/Variation.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace kfe;

bool kfe::isSpan(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->getCalledOperand()->getName() == "kfe_span";
}

bool kfe::isRecord(const Instruction &I) {
  return isSpan(I) || (isa<StoreInst>(I) && I.isVolatile());
}

static bool readsState(Instruction &I) {
  if (isa<LoadInst>(I))
    return !I.isVolatile() && isa<AllocaInst>(rootOf(addressOf(I)));
  return isa<CallInst>(I) && !isa<IntrinsicInst>(I) && !isSpan(I);
}

Variation::Variation(const Loop &L) : L(L) {
  Changing.insert_range(make_pointer_range(L.getHeader()->phis()));
  for (Instruction *I : instructionsIn(L))
    if (readsState(*I))
      Changing.insert(I);
  for (size_t Next = 0; Next < Changing.size(); ++Next)
    for (User *U : Changing[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I))
        continue;
      if (!I->isTerminator())
        Changing.insert(I);
      else if (count_if(successors(I),
                        [&](BasicBlock *To) { return L.contains(To); }) > 1)
        markControlDependents(*I->getParent());
    }
}

void Variation::markControlDependents(BasicBlock &Branching) {
  SmallVector<BasicBlock *> Ahead(successors(&Branching));
  while (!Ahead.empty()) {
    BasicBlock *Next = Ahead.pop_back_val();
    if (!L.contains(Next) || Next == L.getHeader() ||
        !ControlDependent.insert(Next).second)
      continue;
    Changing.insert_range(make_pointer_range(Next->phis()));
    append_range(Ahead, successors(Next));
  }
}

Variations kfe::variationsOf(Function &F, FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  FAM.invalidate(F, LoopSimplifyPass().run(F, FAM));
  Variations All;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    All.try_emplace(L, *L);
  return All;
}

Value *kfe::isPastFirstIteration(const Loop &L) {
  IRBuilder<> B(L.getHeader(), L.getHeader()->begin());
  PHINode *Again = B.CreatePHI(B.getInt1Ty(), 2, "again");
  for (BasicBlock *From : predecessors(L.getHeader()))
    Again->addIncoming(B.getInt1(L.contains(From)), From);
  return Again;
}
