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

/// Whether the launch's axes for \p Access will tell if it repeats an element.
static bool hasAxisForEachLoop(Instruction &Access,
                               const ParallelLoop &Parallel,
                               IntervalBuilder &Math) {
  const BasicBlock &Block = *Access.getParent();
  Terms Index = IndexRanges(Parallel.Copy->FAM, Parallel.Loops, Math, Block)
                    .formOf(FlatAddress(Access).Index)
                    .Scaled;
  for (Loop *L = Parallel.Copy->get<LoopAnalysis>().getLoopFor(&Block); L;
       L = L->getParentLoop())
    if (!Index.erase(L))
      return false;
  return Index.empty();
}

static bool isPlain(const Access &A, const ParallelLoop &Parallel) {
  const Array &Of = Parallel.Arrays[A.ArrayIndex];
  return A.I && !Of.Flags && !Of.Reduction &&
         !(A.Flags & (KFE_ACCESS_SHARED | KFE_ACCESS_ON_HOST));
}

static bool isOnlyAccess(const Access &A, const ParallelLoop &Parallel) {
  return count_if(Parallel.Accesses, [&](const Access &Other) {
           return Other.ArrayIndex == A.ArrayIndex;
         }) == 1;
}

/// The plain accesses to other arrays that have the subscript of \p Write.
static SmallVector<Access *> twinsOf(const Access &Write,
                                     ParallelLoop &Parallel) {
  SmallVector<Access *> Twins;
  if (!isPlain(Write, Parallel))
    return Twins;
  const FlatAddress Written(*Write.I);
  for (Access &A : Parallel.Accesses)
    if (isPlain(A, Parallel) && A.ArrayIndex != Write.ArrayIndex &&
        A.Size == Write.Size && FlatAddress(*A.I).Index == Written.Index &&
        FlatAddress(*A.I).Unit == Written.Unit)
      Twins.push_back(&A);
  return Twins;
}

void kfe::markInPlaceInputs(ParallelLoop &Parallel, IntervalBuilder &Math) {
  // Without inner loops, a body has little need of separate arrays.
  if (Parallel.Loops.Levels.back().L->isInnermost())
    return;
  auto Writes = make_filter_range(Parallel.Accesses, [](const Access &A) {
    return A.Flags & KFE_ACCESS_WRITE;
  });
  auto HasAxes = [&](const Access &A) {
    return (A.Flags & KFE_ACCESS_MAY_COINCIDE) ||
           hasAxisForEachLoop(*A.I, Parallel, Math);
  };
  for (Access &Write : Writes)
    for (Access *Twin : twinsOf(Write, Parallel)) {
      if (!HasAxes(Write))
        break;
      if (!HasAxes(*Twin))
        continue;
      Write.Flags |= KFE_ACCESS_MAY_COINCIDE;
      Twin->Flags |= KFE_ACCESS_MAY_COINCIDE;
      // If an element is loaded only to be stored again, and that happens once,
      // no schedule can put the store first, whatever it assumes of the arrays.
      if (hasSingleElement(Writes) && isOnlyAccess(*Twin, Parallel) &&
          onlyFeeds(*Twin->I, cast<StoreInst>(*Write.I)))
        Twin->Flags |= KFE_ACCESS_IN_PLACE;
    }
}
