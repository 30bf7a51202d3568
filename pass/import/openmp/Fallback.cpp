// An imported loop that runs on the host still runs on libomp's threads.
//
// Before the region is made sequential, each loop gets a small parallel region
// of its own: the original code from the loop's start to the next construct,
// with its combining of reductions and its copying of `lastprivate`. A marker
// keeps that region's inputs alive through extraction. Afterwards the marker
// becomes a call, in the place of the sequential loop that extraction has left
// for host runs. The code after that loop then finds that it had no iterations,
// so it combines identities and copies nothing.

#include "pass/analyse/loop/HostLoops.h"
#include "pass/import/openmp/OpenMP.h"
#include "pass/import/openmp/Threads.h"
#include "pass/ir/Descriptors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

MDNode *openmp::addFallback(Region &R, WorksharingLoop &L) {
  Team Threads = outlineTeam(R, L, Until::NextConstruct);
  IRBuilder<> Builder(L.endOfPrologue());
  FunctionCallee Marker = R.F->getParent()->getOrInsertFunction(
      MarkerName,
      FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), true));
  // It stands in no optimisation's way, but as it may not return, it stays.
  auto *Declaration = cast<Function>(Marker.getCallee());
  Declaration->setDoesNotAccessMemory();
  Declaration->setDoesNotThrow();
  Declaration->setSpeculatable();
  SmallVector<Value *> Arguments{Threads.Forker};
  Arguments.append(Threads.Arguments);
  Builder.CreateCall(Marker, Arguments)->setDebugLoc(L.Init->getDebugLoc());

  LLVMContext &Context = Builder.getContext();
  return MDNode::get(Context,
                     {MDString::get(Context, ThreadsProperty),
                      MDString::get(Context, Threads.Forker->getName())});
}

/// Makes \p L call \p Marker's function and then end at once.
static void replaceLoop(Loop &L, BranchInst &Test, CallInst &Marker) {
  IRBuilder<> Builder(L.getHeader(), L.getHeader()->getFirstInsertionPt());
  Builder.SetCurrentDebugLocation(Marker.getDebugLoc());
  Builder.CreateCall(cast<Function>(Marker.getArgOperand(0)),
                     SmallVector<Value *>(drop_begin(Marker.args())));
  Test.setCondition(Builder.getFalse());
}

static void useThreads(Function &F, ArrayRef<CallInst *> Markers) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    MDNode *Property = findOptionMDForLoop(L, ThreadsProperty);
    BranchInst *Test = Property ? exitTest(*L) : nullptr;
    if (!Test || Property->getNumOperands() != 2)
      continue;
    for (CallInst *Marker : Markers)
      if (Property->getOperand(1).equalsStr(
              Marker->getArgOperand(0)->getName()) &&
          Dominators.dominates(Marker, Test)) {
        replaceLoop(*L, *Test, *Marker);
        break;
      }
  }
  for (CallInst *Marker : Markers)
    Marker->eraseFromParent();
  removeUnreachableBlocks(F);
}

PreservedAnalyses OpenMPFallbackPass::run(Module &M, ModuleAnalysisManager &) {
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return PreservedAnalyses::all();
  MapVector<Function *, SmallVector<CallInst *>> Markers;
  for (User *U : Marker->users())
    Markers[cast<CallInst>(U)->getFunction()].push_back(cast<CallInst>(U));
  for (auto &[F, Calls] : Markers)
    useThreads(*F, Calls);
  Marker->eraseFromParent();
  return PreservedAnalyses::none();
}
