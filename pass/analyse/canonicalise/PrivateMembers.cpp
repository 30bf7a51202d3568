// IR does not say which member an address is in, so the address decides: at
// compile time if its range is known, and otherwise in the kernel.

#include "pass/analyse/canonicalise/PrivateMembers.h"
#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/loop/Roots.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace kfe;

bool kfe::isWholeObject(const ScratchSection &Stated, Value *Base) {
  if (auto *Global = dyn_cast<GlobalVariable>(Base))
    return isa<ConstantInt>(Stated.Bytes) &&
           cast<ConstantInt>(Stated.Bytes)
               ->uge(Global->getDataLayout().getTypeAllocSize(
                   Global->getValueType()));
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
                     uint64_t Bytes, bool IsWholeArray,
                     ScalarEvolution &Evolution) {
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
      (IsWholeArray && writesMemory(Access) && Possible.isAllNonNegative() &&
       isIndexedFrom(Address, Member, Bytes, Access.getDataLayout()));
  if (!IsInside)
    Private = Builder.CreateSelect(
        Builder.CreateICmpULT(Offset, Builder.getInt64(Bytes)), Private,
        Address);
  Access.setOperand(addressOperand(Access), Private);
}

Expected<bool> kfe::separatePrivateArray(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    ScratchSection &Stated = Copy.sectionOf(*Clause);
    Value *Original = Clause->getArgOperand(1);
    auto *Size = dyn_cast<ConstantInt>(Stated.Bytes);
    if (!Stated.isPrivate() || Stated.IsInitialised ||
        !L.isLoopInvariant(Original))
      continue;
    if (!Size) {
      // No iteration may have to copy so much.
      Stated.IsInitialised =
          !mayReadUnwritten(L, *Original, *Stated.Bytes, Copy.FAM);
      continue;
    }
    const uint64_t Bytes = Size->getZExtValue();
    SmallVector<Instruction *> Accesses =
        filter_to_vector(instructionsIn(L), [&](Instruction *I) {
          return is_contained(objectsOf(addressOf(*I)), rootOf(Original));
        });
    Instruction *Start =
        !Accesses.empty() && mayReadUnwritten(L, *Original, *Size, Copy.FAM)
            ? Copy.startOfIteration(Accesses)
            : nullptr;
    if (Start && Bytes > MaxCopiedPrivateBytes)
      return refuse(Reason::PrivateContents, nullptr, Stated.Name);

    Value *Own = Original;
    Stated.IsInitialised = true;
    Stated.IsRedirected = !isWholeObject(Stated, Original);
    if (Stated.IsRedirected)
      Own = Copy.addVariable(Bytes, Stated.Name);
    if (Start) {
      IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
      Value *Source = createMarker(Builder, Marker::Member, Builder.getPtrTy(),
                                   Original, valueName(Stated.Name));
      Builder.SetInsertPoint(Start);
      Align Common(8);
      for (Instruction *Access : Accesses)
        if (isa<LoadInst, StoreInst>(Access))
          Common = std::min({Common, getLoadStoreAlignment(Access),
                             Align(bit_floor(accessedBytes(*Access)))});
      Builder.CreateMemCpy(Own, Common, Source, Common, Bytes);
    }
    if (Stated.IsRedirected)
      for (Instruction *Access : Accesses)
        redirect(*Access, Original, *cast<AllocaInst>(Own), Bytes,
                 !Stated.Name.ends_with("[:]"),
                 Copy.get<ScalarEvolutionAnalysis>());
    Copy.invalidate();
    return true;
  }
  return false;
}
