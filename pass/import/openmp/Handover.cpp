// Starting a team for each loop takes about twice as long as the barriers of
// the original region did, and undoes `nowait`. That shows in a region of many
// small loops. So before some of its loops, the sequential code asks libkfe
// whether the device has been of any use. If not, one team runs all the rest.

#include "pass/import/openmp/Threads.h"
#include "pass/ir/Descriptors.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

/// Each takes a copy of the region.
static constexpr unsigned MaxHandovers = 4;

/// Whether \p I makes an address in the stack that a thread could not remake.
static bool isTiedToStack(const Instruction &I) {
  if (const auto *Variable = dyn_cast<AllocaInst>(&I))
    return !Variable->isStaticAlloca();
  return isa<PHINode, SelectInst>(I) && I.getType()->isPointerTy() &&
         any_of(objectsOf(&I), IsaPred<AllocaInst>);
}

/// The first worksharing loop of the region, and of each sequential loop in it.
static SmallVector<WorksharingLoop *> choosePoints(Region &R) {
  auto LoopAround = [&](const WorksharingLoop &L) {
    return R.get<LoopAnalysis>().getLoopFor(L.Init->getParent());
  };
  SmallVector<WorksharingLoop *> Points;
  if ((R.Loops.size() == 1 && !LoopAround(R.Loops.front())) ||
      any_of(instructions(*R.F), [&](const Instruction &I) {
        return isTiedToStack(I) && !R.loopAround(I);
      }))
    return Points;
  SmallPtrSet<const Loop *, MaxHandovers> Served;
  for (WorksharingLoop &L : R.Loops)
    if (Points.size() < MaxHandovers && (Points.empty() || LoopAround(L)) &&
        Served.insert(LoopAround(L)).second)
      Points.push_back(&L);
  return Points;
}

static void offer(const WorksharingLoop &L, const Team &Rest,
                  GlobalVariable &Point) {
  IRBuilder<> Builder(L.endOfPrologue());
  Builder.SetCurrentDebugLocation(L.Init->getDebugLoc());
  Value *Count =
      Builder.CreateZExt(countOf(*L.Init, Builder), Builder.getInt64Ty());
  Value *Answer = callRuntime(Builder, "kfe_hand_over", Builder.getInt32Ty(),
                              {&Point, Count});
  Instruction *End =
      SplitBlockAndInsertIfThen(Builder.CreateIsNotNull(Answer),
                                Builder.GetInsertPoint(), /*Unreachable=*/true);
  Builder.SetInsertPoint(End);
  Builder.CreateCall(Rest.Forker, Rest.Arguments);
  Builder.CreateRetVoid();
  End->eraseFromParent();
}

void openmp::addHandovers(Region &R) {
  SmallVector<WorksharingLoop *> Points = choosePoints(R);
  if (Points.empty())
    return;
  // libkfe keeps one record for all descriptors of the same place and name.
  Module &M = *R.F->getParent();
  SmallVector<Constant *> Descriptors;
  for (const WorksharingLoop &L : R.Loops)
    Descriptors.push_back(
        defineLoop(M, {L.Annotation.Place, L.Annotation.KernelName,
                       "the loops of its region are too small to gain; "
                       "KFE_OFFLOAD=prefer always offloads them"}));

  // All are cut out first, so that no team has a handover of its own.
  SmallVector<Team, 1> Teams;
  for (WorksharingLoop *L : Points)
    Teams.push_back(outlineTeam(R, *L, Until::EndOfRegion));
  for (auto [L, Rest] : zip(Points, Teams)) {
    for (auto [Init, Descriptor] : zip(Rest.Inits, Descriptors))
      if (Init)
        reportRuns(*Init, *cast<GlobalVariable>(Descriptor),
                   KFE_HOST_HANDED_OVER);
    offer(*L, Rest, *defineHandover(M, Descriptors));
  }
}
