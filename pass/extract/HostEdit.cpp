#include "pass/extract/HostEdit.h"
#include "pass/ir/Descriptors.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

void HostEdit::apply() const {
  BasicBlock *Before = Entry->getParent();
  IRBuilder<> Builder(Entry);
  Builder.SetCurrentDebugLocation(Place);
  for (BasicBlock *End : Ends)
    if (!End->isEHPad()) {
      IRBuilder<> AtEnd(End, End->getFirstInsertionPt());
      for (GlobalVariable *Descriptor : Descriptors)
        endHostRun(AtEnd, Descriptor);
    }
  if (!Launcher) {
    Value *Why = Builder.getInt64(Cause);
    if (Condition)
      Why = Builder.CreateSelect(Condition, Why,
                                 Builder.getInt64(KFE_HOST_IF_FALSE));
    callRuntime(Builder, "kfe_run_on_host", Builder.getVoidTy(),
                {Descriptors.front(), Why});
    return;
  }

  Function &Host = *Before->getParent();
  Type *Results = StructType::get(
      Host.getContext(),
      map_to_vector(Exit->phis(), [](PHINode &Phi) { return Phi.getType(); }));
  SmallVector<Value *> Arguments(LiveIns.begin(), LiveIns.end());
  Arguments.push_back(
      new AllocaInst(Results, 0, "live_outs", Host.getEntryBlock().begin()));
  Value *Launched = Builder.CreateCall(Launcher, Arguments, "launched");

  BasicBlock *Sequential = SplitBlock(Before, Entry);
  Sequential->setName("on_host");
  auto *Done =
      BasicBlock::Create(Host.getContext(), "on_device", &Host, Sequential);
  ReplaceInstWithInst(Before->getTerminator(),
                      BranchInst::Create(Done, Sequential, Launched));
  Builder.SetInsertPoint(Done);
  for (auto [Index, Phi] : enumerate(Exit->phis()))
    Phi.addIncoming(Builder.CreateLoad(Phi.getType(),
                                       Builder.CreateStructGEP(
                                           Results, Arguments.back(), Index)),
                    Done);
  Builder.CreateBr(Exit);
}
