#include "pass/analyse/canonicalise/DeviceOperations.h"
#include "pass/analyse/canonicalise/Inlining.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/loop/ScratchLoop.h"
#include "pass/builtins/Builtins.h"
#include "pass/ir/Operations.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

static bool isMissingFloatType(Type *T) {
  T = T->getScalarType();
  return T->isFloatingPointTy() && !T->isFloatTy() && !T->isDoubleTy();
}

static bool usesType(Instruction &I, function_ref<bool(Type *)> Matches) {
  return Matches(I.getType()) ||
         any_of(drop_end(I.operand_values(), isa<CallInst>(I)),
                [&](Value *V) { return Matches(V->getType()); });
}

static bool isDeviceCall(CallBase &Call) {
  Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return false;
  if (Callee->isIntrinsic())
    return !Callee->isTargetIntrinsic() &&
           (Call.doesNotAccessMemory() || isa<MemIntrinsic>(Call) ||
            Call.getIntrinsicID() == Intrinsic::stacksave);
  return isMarker(&Call) || mathBuiltinOf(Call);
}

Error kfe::checkCalls(ScratchLoop &Copy) {
  for (Instruction &I : instructions(*Copy.F)) {
    // The import has taken those that it could see out of the loop.
    if (Copy.Host.isImported() &&
        calleeName(I).starts_with("llvm.threadlocal.address"))
      return refuse(Reason::Unsupported, &I,
                    "a deeply nested use of the thread's own '" +
                        displayName(*I.getOperand(0)) + "'");
    auto *Call = dyn_cast<CallBase>(&I);
    if (!Call || isDeviceCall(*Call) || characterTableEntryBytes(I))
      continue;
    if (usesType(I, isMissingFloatType))
      return refuse(Reason::LongDouble, &I);
    return refuseCall(*Call);
  }
  return Error::success();
}

/// Relaxed updates are fine; anything from which a lock can be built is not.
static bool synchronises(Instruction &I) {
  if (I.isAtomic() && addressOf(I) && accessedType(I)->isPointerTy())
    return true;
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOperation() == AtomicRMWInst::Xchg &&
           isStrongerThanMonotonic(Update->getOrdering());
  return I.isAtomic() && isa<FenceInst, StoreInst>(I);
}

static Error checkOperation(Instruction &I) {
  if (usesType(I, isMissingFloatType))
    return refuse(Reason::LongDouble, &I);
  if (isa<AllocaInst>(I))
    return refuse(Reason::VariableArray, &I, displayName(I));
  if (synchronises(I))
    return refuse(Reason::Synchronisation, &I);
  if (usesType(I, [](Type *T) { return T->isVectorTy(); }))
    return refuse(Reason::Unsupported, &I, "an operation on a whole vector");
  if (usesType(I, [](Type *T) { return T->isAggregateType(); }) &&
      !isa<CallInst, AtomicCmpXchgInst, ExtractValueInst>(I))
    return refuse(Reason::Unsupported, &I, "a struct held in a register");
  if (isa<IndirectBrInst, VAArgInst, AddrSpaceCastInst>(I) ||
      (isa<IntrinsicInst>(I) &&
       usesType(I, [](Type *T) { return T->isPointerTy(); })))
    return refuse(Reason::Unsupported, &I,
                  Twine("a '") + I.getOpcodeName() + "' on an address");
  return Error::success();
}

Error kfe::checkOperations(Loop &L) {
  // The launcher makes the loads that are invariant.
  size_t Accesses =
      findMarkers(*L.getHeader()->getParent(), Marker::Read).size();
  for (Instruction *I : instructionsIn(L)) {
    if (Error Refused = checkOperation(*I))
      return Refused;
    Accesses += addressOf(*I) != nullptr;
  }
  if (Accesses > MaxAccesses)
    return refuse(Reason::Limit, nullptr,
                  Twine(MaxAccesses) + " loads and stores");
  return Error::success();
}
