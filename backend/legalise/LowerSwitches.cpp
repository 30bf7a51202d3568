// Turns a switch into a chain of ifs, one for each destination. A C switch
// would capture the `break`s of the loop around it, and compilers rebuild it
// anyway.

#include "backend/legalise/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace kfe::legalise {

/// Whether \p Tested is one of \p Cases. Runs of them become range tests.
static Value *isAnyOf(IRBuilderBase &B, Value *Tested,
                      MutableArrayRef<APInt> Cases) {
  sort(Cases, [](const APInt &L, const APInt &R) { return L.ult(R); });
  Value *Any = nullptr;
  while (!Cases.empty()) {
    size_t Run = 1;
    while (Run < Cases.size() && Cases[Run] == Cases[Run - 1] + 1)
      ++Run;
    Value *First = B.getInt(Cases[0]);
    Value *Test = Run == 1
                      ? B.CreateICmpEQ(Tested, First)
                      : B.CreateICmpULE(B.CreateSub(Tested, First),
                                        B.getInt(Cases[Run - 1] - Cases[0]));
    Any = Any ? B.CreateLogicalOr(Any, Test) : Test;
    Cases = Cases.drop_front(Run);
  }
  return Any;
}

static void lower(SwitchInst &Switch) {
  BasicBlock *Origin = Switch.getParent();
  BasicBlock *Default = Switch.getDefaultDest();
  MapVector<BasicBlock *, SmallVector<APInt>> Destinations;
  for (const auto &Case : Switch.cases())
    if (Case.getCaseSuccessor() != Default)
      Destinations[Case.getCaseSuccessor()].push_back(
          Case.getCaseValue()->getValue());

  IRBuilder<> B(&Switch);
  auto Redirect = [&](BasicBlock *To) {
    for (PHINode &Phi : To->phis()) {
      Value *Incoming = Phi.getIncomingValueForBlock(Origin);
      Phi.removeIncomingValueIf(
          [&](unsigned N) { return Phi.getIncomingBlock(N) == Origin; },
          /*DeletePHIIfEmpty=*/false);
      Phi.addIncoming(Incoming, B.GetInsertBlock());
    }
  };
  for (auto &[To, Cases] : Destinations) {
    auto *Next = BasicBlock::Create(B.getContext(), "", Origin->getParent());
    B.CreateCondBr(isAnyOf(B, Switch.getCondition(), Cases), To, Next);
    Redirect(To);
    B.SetInsertPoint(Next);
  }
  B.CreateBr(Default);
  Redirect(Default);
  Switch.eraseFromParent();
}

Error lowerSwitches(Module &M) {
  for (Function &F : M)
    for (BasicBlock &Block : F)
      if (auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator()))
        lower(*Switch);
  return Error::success();
}

} // namespace kfe::legalise
