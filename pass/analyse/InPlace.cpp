// If an element is loaded only to be stored again, and that happens once, no
// schedule can put the store first, whatever it assumes of the two arrays.

#include "pass/analyse/InPlace.h"
#include "kfe/abi.h"
#include "pass/analyse/ranges/IndexRanges.h"
#include "pass/support/MemoryAccesses.h"

using namespace llvm;
using namespace kfe;

/// Whether all that is computed from \p Load ends in the value of \p Store.
static bool onlyFeeds(Instruction &Load, StoreInst &Store) {
  SmallSetVector<Instruction *, 16> Slice;
  Slice.insert(&Load);
  for (size_t Next = 0; Next < Slice.size(); ++Next) {
    Instruction &I = *Slice[Next];
    if (I.getParent() != Store.getParent() || isa<PHINode>(I) ||
        I.isTerminator() || (&I != &Load && I.mayReadOrWriteMemory()))
      return false;
    for (Use &U : I.uses())
      if (&U != &Store.getOperandUse(0))
        Slice.insert(cast<Instruction>(U.getUser()));
  }
  return Load.comesBefore(&Store);
}

/// Whether the launch's axes for \p Store will tell if it repeats an element.
static bool hasAxisForEachLoop(StoreInst &Store, const ParallelLoop &Parallel,
                               IntervalBuilder &Math) {
  const BasicBlock &Block = *Store.getParent();
  Terms Index = IndexRanges(Parallel.Copy->FAM, Parallel.Loops, Math, Block)
                    .formOf(FlatAddress(Store).Index)
                    .Scaled;
  for (Loop *L = Parallel.Copy->get<LoopAnalysis>().getLoopFor(&Block); L;
       L = L->getParentLoop())
    if (!Index.erase(L))
      return false;
  return Index.empty();
}

void kfe::markInPlaceInputs(ParallelLoop &Parallel, IntervalBuilder &Math) {
  auto IsPlain = [&](const Access &A, uint64_t Direction) {
    const Array &Of = Parallel.Arrays[A.ArrayIndex];
    return A.I && !Of.Flags && !Of.Reduction &&
           (A.Flags & (KFE_ACCESS_READ | KFE_ACCESS_WRITE | KFE_ACCESS_SHARED |
                       KFE_ACCESS_ON_HOST)) == Direction;
  };
  auto Writes = make_filter_range(Parallel.Accesses, [](const Access &A) {
    return A.Flags & KFE_ACCESS_WRITE;
  });
  // Without inner loops, such a body has no need of separate arrays.
  if (Parallel.Loops.Levels.back().L->isInnermost() ||
      !hasSingleElement(Writes) || !IsPlain(*Writes.begin(), KFE_ACCESS_WRITE))
    return;
  auto &Store = cast<StoreInst>(*Writes.begin()->I);
  const FlatAddress Written(Store);
  SmallVector<Access *> Inputs;
  for (Access &A : Parallel.Accesses)
    if (IsPlain(A, KFE_ACCESS_READ) && A.Size == accessedBytes(Store) &&
        FlatAddress(*A.I).Index == Written.Index &&
        FlatAddress(*A.I).Unit == Written.Unit &&
        count_if(Parallel.Accesses,
                 [&](const Access &Other) {
                   return Other.ArrayIndex == A.ArrayIndex;
                 }) == 1 &&
        onlyFeeds(*A.I, Store))
      Inputs.push_back(&A);
  if (!Inputs.empty() && hasAxisForEachLoop(Store, Parallel, Math))
    for (Access *A : Inputs)
      A->Flags |= KFE_ACCESS_IN_PLACE;
}
