#include "pass/transfers/WatchFrees.h"
#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

PreservedAnalyses WatchFreesPass::run(Module &M, ModuleAnalysisManager &AM) {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  SmallVector<std::pair<CallBase *, Release>> Frees;
  for (Function &F : M) {
    if (!F.isDeclaration() || F.isIntrinsic())
      continue;
    for (User *U : F.users()) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != &F)
        continue;
      std::optional<Release> Freed = releaseBy(
          *Call, FAM.getResult<TargetLibraryAnalysis>(*Call->getFunction()));
      if (!Freed)
        break;
      if (!Call->hasFnAttr("kfe.watched"))
        Frees.emplace_back(Call, *Freed);
    }
  }
  for (auto [Call, Freed] : Frees) {
    Call->addFnAttr(Attribute::get(M.getContext(), "kfe.watched"));
    emitEndOfStays(*Call, Freed);
  }
  return Frees.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
}
