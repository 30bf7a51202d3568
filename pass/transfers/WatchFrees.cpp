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
  SmallVector<CallBase *> Maps;
  for (Function &F : M) {
    if (!F.isDeclaration() || F.isIntrinsic())
      continue;
    for (User *U : F.users()) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != &F)
        continue;
      if (Call->hasFnAttr("kfe.watched"))
        continue;
      if (std::optional<Release> Freed = releaseBy(
              *Call,
              FAM.getResult<TargetLibraryAnalysis>(*Call->getFunction())))
        Frees.emplace_back(Call, *Freed);
      else if (mapsMemory(F) && isa<CallInst>(Call) && !Call->isMustTailCall())
        Maps.push_back(Call);
      else
        break;
      Call->addFnAttr(Attribute::get(M.getContext(), "kfe.watched"));
    }
  }
  for (auto [Call, Freed] : Frees)
    emitEndOfStays(*Call, Freed);
  for (CallBase *Call : Maps)
    emitMapNotice(*Call);
  return Frees.empty() && Maps.empty() ? PreservedAnalyses::all()
                                       : PreservedAnalyses::none();
}
