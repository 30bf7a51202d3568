#include "pass/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

PreservedAnalyses kfe::PlaceTransfersPass::run(Module &M,
                                               ModuleAnalysisManager &) {
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasFnAttribute("kfe.launcher") || F.hasFnAttribute("kfe.placed"))
      continue;
    F.addFnAttr("kfe.placed");
    FunctionCallee Sync =
        M.getOrInsertFunction("kfe_sync", Type::getVoidTy(M.getContext()));
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallInst>(U))
        IRBuilder<>(Call->getNextNode()).CreateCall(Sync)->setDoesNotThrow();
    Changed = true;
  }
  return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
