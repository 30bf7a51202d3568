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
#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/OpenMP.h"
#include "pass/import/openmp/Shares.h"
#include "pass/import/openmp/Threads.h"
#include "pass/ir/Descriptors.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

void openmp::addHostRun(IRBuilderBase &Builder, MDNode &Threads,
                        Function &Callee, ArrayRef<Value *> Arguments) {
  FunctionCallee Marker = Callee.getParent()->getOrInsertFunction(
      MarkerName,
      FunctionType::get(Builder.getVoidTy(), Builder.getPtrTy(), true));
  // It stands in no optimisation's way, but as it may not return, it stays.
  auto *Declaration = cast<Function>(Marker.getCallee());
  Declaration->setDoesNotAccessMemory();
  Declaration->setDoesNotThrow();
  Declaration->setSpeculatable();
  SmallVector<Value *> All{&Callee};
  append_range(All, Arguments);
  Builder.CreateCall(Marker, All)->setMetadata(ThreadsProperty, &Threads);
}

MDNode *openmp::addFallback(Region &R, WorksharingLoop &L) {
  Team Threads = outlineTeam(R, L, Until::NextConstruct);
  IRBuilder<> Builder(L.endOfPrologue());
  Builder.SetCurrentDebugLocation(L.Init->getDebugLoc());
  MDNode *Property = property(Builder.getContext(), ThreadsProperty,
                              Threads.Forker->getName());
  addHostRun(Builder, *Property, *Threads.Forker, Threads.Arguments);
  return Property;
}

/// Has \p L call \p Marker's function first, which may then skip it.
static void divert(Loop &L, BranchInst &Test, CallInst &Marker) {
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  Builder.SetCurrentDebugLocation(Marker.getDebugLoc());
  Value *Skips =
      Builder.CreateCall(cast<Function>(Marker.getArgOperand(0)),
                         SmallVector<Value *>(drop_begin(Marker.args())));
  if (Skips->getType()->isVoidTy())
    return Test.setCondition(Builder.getFalse());
  Value *Runs = Builder.CreateIsNull(Skips);
  Builder.SetInsertPoint(&Test);
  Test.setCondition(Builder.CreateAnd(Runs, Test.getCondition()));
}

static void useThreads(Function &F, ArrayRef<CallInst *> Markers) {
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    MDNode *Property = findOptionMDForLoop(L, ThreadsProperty);
    BranchInst *Test = Property ? exitTest(*L) : nullptr;
    const auto *Marker = find_if(Markers, [&](CallInst *Each) {
      return Test && Each->getMetadata(ThreadsProperty) == Property &&
             Dominators.dominates(Each, Test);
    });
    if (Marker == Markers.end() || !L->getLoopPreheader())
      continue;
    // Extraction leaves this call before a loop that it has refused.
    auto Refused = find_if(*L->getLoopPreheader(), [](Instruction &I) {
      return calleeName(I) == "kfe_run_on_host";
    });
    if (Refused != L->getLoopPreheader()->end())
      withdrawShare(**Marker, *Refused->getOperand(0));
    divert(*L, *Test, **Marker);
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
