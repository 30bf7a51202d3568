// IR does not say which member an address is in, so the address decides: at
// compile time if its range is known, and otherwise in the kernel.

#include "pass/analyse/PrivateMembers.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Names.h"
#include "pass/analyse/PlainOperations.h"
#include "pass/analyse/Roots.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace kfe;

bool kfe::isWholeObject(const ScratchSection &Stated, Value *Base) {
  if (auto *Global = dyn_cast<GlobalVariable>(Base))
    return cast<ConstantInt>(Stated.Bytes)
        ->uge(Global->getDataLayout().getTypeAllocSize(Global->getValueType()));
  // A first member has its struct's address, but not its name.
  return rootOf(Base) == Base && displayName(*Base) == Stated.Name;
}

/// Whether \p Address starts from \p Member, in steps too small to be those of
/// an array of the objects around it.
static bool isIndexedFrom(Value *Address, Value *Member, uint64_t Bytes,
                          const DataLayout &Layout) {
  SmallMapVector<Value *, APInt, 4> Scales;
  APInt Fixed(64, 0);
  while (Address != Member) {
    auto *Step = dyn_cast<GEPOperator>(Address);
    if (!Step || !Step->collectOffset(Layout, 64, Scales, Fixed))
      return false;
    Address = Step->getPointerOperand();
  }
  return Fixed.ult(Bytes) &&
         all_of(make_second_range(Scales),
                [&](const APInt &Scale) { return Scale.abs().ult(Bytes); });
}

static void redirect(Instruction &Access, Value *Member, AllocaInst &Variable,
                     uint64_t Bytes, ScalarEvolution &Evolution) {
  Value *Address = addressOf(Access);
  const SCEV *Distance = Evolution.getMinusSCEV(Evolution.getSCEV(Address),
                                                Evolution.getSCEV(Member));
  ConstantRange Inside(APInt(64, 0), APInt(64, Bytes));
  ConstantRange Possible = isa<SCEVCouldNotCompute>(Distance)
                               ? ConstantRange::getFull(64)
                               : Evolution.getSignedRange(Distance);
  if (Possible.intersectWith(Inside).isEmptySet())
    return;
  IRBuilder<> Builder(&Access);
  Value *Offset = Builder.CreatePtrDiff(Builder.getInt8Ty(), Address, Member);
  Value *Private = Builder.CreatePtrAdd(&Variable, Offset);
  // An index cannot leave its array, though it may go back from the end of the
  // one before. A load may be part of a copy of the whole object.
  bool IsInside =
      Inside.contains(Possible) ||
      (writesMemory(Access) && Possible.isAllNonNegative() &&
       isIndexedFrom(Address, Member, Bytes, Access.getDataLayout()));
  if (!IsInside)
    Private = Builder.CreateSelect(
        Builder.CreateICmpULT(Offset, Builder.getInt64(Bytes)), Private,
        Address);
  Access.setOperand(addressOperand(Access), Private);
}

bool kfe::separatePrivateMember(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    const ScratchSection &Stated = Copy.sectionOf(*Clause);
    Value *Member = Clause->getArgOperand(1);
    auto *Bytes = dyn_cast<ConstantInt>(Stated.Bytes);
    if (!Stated.isPrivate() || !Bytes || !L.isLoopInvariant(Member) ||
        isWholeObject(Stated, Member))
      continue;
    AllocaInst *Variable = Copy.addVariable(Bytes->getZExtValue(), Stated.Name);
    for (Instruction *Access : instructionsIn(L))
      if (is_contained(objectsOf(addressOf(*Access)), rootOf(Member)))
        redirect(*Access, Member, *Variable, Bytes->getZExtValue(),
                 Copy.get<ScalarEvolutionAnalysis>());
    Clause->eraseFromParent();
    Copy.invalidate();
    return true;
  }
  return false;
}
