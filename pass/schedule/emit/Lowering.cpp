#include "pass/schedule/emit/Lowering.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/schedule/emit/Strided.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Whether \p I is an atomic update of memory that no other work-item has.
static bool updatesOwnMemory(Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  if (!Update)
    return false;
  const Value *Array =
      getUnderlyingObject(Update->getPointerOperand(), /*MaxLookup=*/0);
  return isSectionReduction(*Array) ||
         (isa<AllocaInst>(Array) && !isSharedInGroup(*Array));
}

static void scalarise(VPIntrinsic &Call) {
  StridedAccess Access(Call);
  IRBuilder<> B(&Call);
  Instruction *Before = Call.getPrevNode();
  if (Value *Loaded = accessEachLane(
          B, Access.Vector, Access.Stored, Access.Alignment,
          [&](unsigned Lane) { return Access.addressOf(B, Lane); }))
    Call.replaceAllUsesWith(Loaded);
  // A driver would make a gather instruction of loads at constant distances,
  // which is several times slower on many processors.
  for (Instruction *I = &Call; I != Before; I = I->getPrevNode())
    if (auto *Load = dyn_cast<LoadInst>(I))
      Load->setVolatile(isa<Constant>(Access.Stride));
  Call.eraseFromParent();
}

Function &kfe::schedule::lowerForKernel(Function &Tile) {
  if (none_of(instructions(Tile), [](Instruction &I) {
        return asStrided(I) || updatesOwnMemory(I);
      }))
    return Tile;
  Function &Lowered = *clone(Tile);
  for (Instruction &I : make_early_inc_range(instructions(Lowered)))
    if (VPIntrinsic *Call = asStrided(I))
      scalarise(*Call);
    else if (updatesOwnMemory(I))
      lowerAtomicRMWInst(cast<AtomicRMWInst>(&I));
  return Lowered;
}
