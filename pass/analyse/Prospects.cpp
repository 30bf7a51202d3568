#include "pass/analyse/Prospects.h"
#include "kfe/abi.h"
#include "pass/analyse/Independence.h"
#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/analyse/dependence/Constraints.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace llvm;
using namespace kfe;

/// The pairs of accesses beyond these are left to the launch.
constexpr unsigned MaxPairs = 256;

/// Whether \p V follows from \p L's counters, other than through the bounds of
/// an inner loop.
static bool followsDirectly(Value *V, const Loop &L, const LoopInfo &Loops) {
  SmallSetVector<Value *, 16> Sources;
  Sources.insert(V);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Sources[Next]);
    if (!I || !L.contains(I))
      continue;
    if (!isa<PHINode>(I) || !Loops.isLoopHeader(I->getParent()))
      Sources.insert_range(I->operand_values());
    else if (I->getParent() == L.getHeader())
      return true;
  }
  return false;
}

/// Whether \p I is in an inner loop, and those run alike in every iteration.
static bool isInRegularLoop(const Instruction &I, const Nest &Loops,
                            const LoopInfo &Info) {
  Loop *Around = Info.getLoopFor(I.getParent());
  const bool IsInner = Around != &Loops.outermost();
  while (Around && Loops.Counted.contains(Around))
    Around = Around->getParentLoop();
  return IsInner && !Around;
}

/// An i1 under which the inner loop \p L keeps to its own elements, or null.
static Value *proveInnerLoop(Loop &L, ScratchLoop &Copy, ConstraintTest &Solver,
                             IRBuilderBase &Launch) {
  if (!L.isLoopSimplifyForm())
    return nullptr;
  Value *Holds = Launch.getTrue();
  for (const auto &[Root, Accesses] : accessesByRoot(L)) {
    auto Stores = make_filter_range(Accesses, IsaPred<StoreInst>);
    if (auto *Private = dyn_cast<AllocaInst>(Root)) {
      const uint64_t Bytes =
          *Private->getAllocationSize(Private->getDataLayout());
      if (!Stores.empty() &&
          mayReadUnwritten(L, *Private, *Launch.getInt64(Bytes), Copy.FAM))
        return nullptr;
      continue;
    }
    for (Instruction *Store : Stores)
      for (Instruction *Other : Accesses) {
        const Meeting Found = Solver.test(*Store, *Other, L);
        if (Found.Kind != Meeting::Never)
          return nullptr;
        Holds = Launch.CreateAnd(Found.Holds, Holds);
      }
  }
  return Holds;
}

namespace {
/// Tests each store of the loop against the other accesses to its array.
struct Survey {
  Survey(ScratchLoop &Copy, const Nest &Loops);

  ConstraintTest Solver;
  SmallVector<Meeting> Meetings;
  /// For each array that has one, a store that is likely to be dependent.
  SmallVector<Instruction *> Dependent;
  bool HasAllPairs;

private:
  bool isDependent(Instruction &Store, ArrayRef<Instruction *> Accesses);

  ScratchLoop &Copy;
  const Nest &Loops;
  const ForwardSlice Varying;
};
} // namespace

Survey::Survey(ScratchLoop &Copy, const Nest &Loops)
    : Solver(Copy.FAM, Loops), Copy(Copy), Loops(Loops),
      Varying(Copy, Loops.outermost(), Loops.levelPhis()) {
  // The launcher's reads are not among the pairs.
  HasAllPairs = none_of(findMarkers(*Copy.F, Marker::Read), [](CallInst *Read) {
    return constantOperand(*Read, 1) & ReadPrecedesWrites;
  });
  for (const auto &[Root, Accesses] : accessesByRoot(Loops.outermost()))
    for (Instruction *I : Accesses)
      if (!isa<AllocaInst>(Root) && writesMemory(*I) &&
          isDependent(*I, Accesses)) {
        Dependent.push_back(I);
        break;
      }
}

bool Survey::isDependent(Instruction &Store, ArrayRef<Instruction *> Accesses) {
  Loop &L = Loops.outermost();
  const LoopInfo &Info = Copy.get<LoopAnalysis>();
  Value *Root = FlatAddress(Store).Root;
  CallInst *Member = asMarker(Root, Marker::Member);
  if (Store.isAtomic() || isReducedArray(Copy, Root) ||
      (Member && Member->arg_size() > 1))
    return HasAllPairs = false;
  if (!L.isLoopInvariant(Root)) {
    HasAllPairs = false;
    return !followsDirectly(addressOf(Store), L, Info);
  }
  if (!Varying.reaches(addressOf(Store)))
    return true;
  for (Instruction *Other : Accesses) {
    if (Meetings.size() == MaxPairs)
      return HasAllPairs = false;
    const auto Kind = Meetings.emplace_back(Solver.test(Store, *Other, L)).Kind;
    // Of an irregular nest, the inner loops are the better bet.
    if (Kind == Meeting::Likely ||
        (Kind == Meeting::Irregular && Other == &Store &&
         isInRegularLoop(Store, Loops, Info)))
      return true;
  }
  return false;
}

SmallVector<Instruction *> kfe::findDependentStores(ScratchLoop &Copy,
                                                    const Nest &Loops) {
  return Survey(Copy, Loops).Dependent;
}

Error kfe::checkProspects(ScratchLoop &Copy, Nest &Loops) {
  Loop &L = Loops.outermost();
  Survey Found(Copy, Loops);
  const auto &Meetings = Found.Meetings;
  if (!Found.Dependent.empty())
    return refuse(Reason::Unproven, Found.Dependent.front(),
                  displayName(*FlatAddress(*Found.Dependent.front()).Root));
  if (!Found.HasAllPairs || !Copy.Host.Clauses.IsAutomatic ||
      !all_of(Meetings, std::mem_fn(&Meeting::Holds)))
    return Error::success();
  IRBuilder<> Launch(L.getLoopPreheader()->getTerminator());
  auto Conditions = map_to_vector(Meetings, std::mem_fn(&Meeting::Holds));
  for (Loop *Outer = &L; Outer->getSubLoops().size() == 1 &&
                         Outer->getLoopDepth() < KFE_MAX_LEVELS;) {
    Outer = *Outer->begin();
    Value *Holds = proveInnerLoop(*Outer, Copy, Found.Solver, Launch);
    if (!Holds)
      break;
    Conditions.push_back(Holds);
    Loops.InnerParallel.insert(Outer);
  }
  // Where all accesses move alike, the launch's own test does as well.
  Loops.IsProven = any_of(Meetings, std::mem_fn(&Meeting::StridesDiffer));
  if (Loops.IsProven)
    createMarker(
        Launch, Marker::Require, Launch.getVoidTy(),
        {Launch.CreateAnd(Conditions), Launch.getInt64(KFE_HOST_UNPROVEN)});
  return Error::success();
}
