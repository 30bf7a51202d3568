#include "pass/schedule/emit/Lowering.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/emit/Strided.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static bool isSectionUpdate(Instruction &I) {
  auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return Update && isSectionReduction(*getUnderlyingObject(
                       Update->getPointerOperand(), /*MaxLookup=*/0));
}

static void scalarise(VPIntrinsic &Call) {
  StridedAccess Access(Call);
  IRBuilder<> B(&Call);
  if (Value *Loaded = accessEachLane(
          B, Access.Vector, Access.Stored, Access.Alignment,
          [&](unsigned Lane) { return Access.addressOf(B, Lane); }))
    Call.replaceAllUsesWith(Loaded);
  Call.eraseFromParent();
}

Function &kfe::schedule::lowerForKernel(Function &Tile) {
  if (none_of(instructions(Tile), [](Instruction &I) {
        return asStrided(I) || isSectionUpdate(I);
      }))
    return Tile;
  Function &Lowered = *clone(Tile);
  for (Instruction &I : make_early_inc_range(instructions(Lowered)))
    if (VPIntrinsic *Call = asStrided(I))
      scalarise(*Call);
    else if (isSectionUpdate(I))
      lowerAtomicRMWInst(cast<AtomicRMWInst>(&I));
  return Lowered;
}
