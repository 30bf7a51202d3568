#include "pass/transfers/WatchFrees.h"
#include "pass/transfers/LibraryCalls.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::transfers;

static constexpr StringLiteral WatchedKey = "kfe.watched";

/// Returns what to call in place of \p Free. C++ has so many such calls
/// that a test at each would add much to its size.
static Function *defineWatchedFree(Function &Free,
                                   const TargetLibraryInfo &Library) {
  Function *Watched = Function::createWithDefaultAttr(
      Free.getFunctionType(), Function::InternalLinkage, 0,
      "kfe.watched." + Free.getName(), Free.getParent());
  IRBuilder<> Builder(BasicBlock::Create(Free.getContext(), "entry", Watched));
  CallInst *Call = Builder.CreateCall(
      &Free, to_vector_of<Value *>(make_pointer_range(Watched->args())));
  Call->setTailCall();
  Call->addFnAttr(Attribute::get(Free.getContext(), WatchedKey));
  Builder.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  emitEndOfStays(*Call, *releaseBy(*Call, Library));
  return Watched;
}

PreservedAnalyses WatchFreesPass::run(Module &M, ModuleAnalysisManager &AM) {
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  auto LibraryOf = [&](CallBase &Call) -> const TargetLibraryInfo & {
    return FAM.getResult<TargetLibraryAnalysis>(*Call.getFunction());
  };
  SmallVector<CallBase *> Frees, Maps;
  for (Function &F : M) {
    if (!F.isDeclaration() || F.isIntrinsic())
      continue;
    for (User *U : F.users()) {
      auto *Call = dyn_cast<CallBase>(U);
      if (!Call || Call->getCalledFunction() != &F ||
          Call->hasFnAttr(WatchedKey))
        continue;
      if (releaseBy(*Call, LibraryOf(*Call)))
        Frees.push_back(Call);
      else if (mapsMemory(F) && isa<CallInst>(Call) && !Call->isMustTailCall())
        Maps.push_back(Call);
      else
        break;
    }
  }
  DenseMap<Function *, Function *> StandIns;
  for (CallBase *Call : Frees) {
    Function *&Watched = StandIns[Call->getCalledFunction()];
    if (!Watched)
      Watched = defineWatchedFree(*Call->getCalledFunction(), LibraryOf(*Call));
    Call->setCalledFunction(Watched);
  }
  for (CallBase *Call : Maps) {
    Call->addFnAttr(Attribute::get(M.getContext(), WatchedKey));
    emitMapNotice(*Call);
  }
  return Frees.empty() && Maps.empty() ? PreservedAnalyses::all()
                                       : PreservedAnalyses::none();
}
