#include "pass/analyse/Independence.h"
#include "pass/analyse/Collisions.h"
#include "pass/analyse/dependence/Dependence.h"
#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/loop/Refusal.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kfe;

bool kfe::isReducedArray(const ScratchLoop &Copy, const Value *Root) {
  return any_of(Copy.Sections, [&](const ScratchSection &Stated) {
    return Stated.Reduction && rootOf(Stated.Base) == Root;
  });
}

/// Longer distances are left to the launch, as the loop may be shorter.
constexpr int64_t MaxDistance = 4;

static bool surelyMeet(const Dependence &Found, const Loop &L,
                       ScalarEvolution &SE) {
  // The header runs once more than the body.
  int64_t MaxCount = int64_t(SE.getSmallConstantMaxTripCount(&L)) - 1;
  return Found.Kind == Dependence::Carried &&
         std::abs(Found.Distance) <= MaxDistance &&
         (MaxCount < 0 ||
          std::max<int64_t>(std::abs(Found.Distance), 1) < MaxCount);
}

Error kfe::checkIndependence(ScratchLoop &Copy, Loop &L) {
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  MapVector<Value *, SmallVector<Instruction *>> ByRoot;
  for (Instruction *I : instructionsIn(L))
    if (isa<LoadInst, StoreInst>(I) && !I->isAtomic() &&
        Copy.isUnconditional(*I, L))
      ByRoot[FlatAddress(*I).Root].push_back(I);
  ForwardSlice Varying(
      Copy, L,
      to_vector_of<Value *>(make_pointer_range(L.getHeader()->phis())));

  for (const auto &[Root, Accesses] : ByRoot) {
    if (isa<AllocaInst>(Root) || isReducedArray(Copy, Root) ||
        !L.isLoopInvariant(Root))
      continue;
    for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>)) {
      Subscript Target(*Store, L, SE);
      Value *Stored = Store->getOperand(0);
      if (Target.Stride && Target.Stride->isZero()) {
        if (Varying.reaches(Stored) &&
            surelyMeet(testDependence(Target, Target, SE), L, SE))
          return refuse(Reason::SharedTemporary, Store, displayName(*Root));
        continue;
      }
      for (Instruction *Other : Accesses) {
        bool StoresSame = isa<StoreInst>(Other) &&
                          Other->getOperand(0) == Stored &&
                          !Varying.reaches(Stored);
        // Of two inner loops, one may have no iterations.
        bool RunTogether =
            Copy.get<LoopAnalysis>().getLoopFor(Other->getParent()) ==
            Copy.get<LoopAnalysis>().getLoopFor(Store->getParent());
        if (!StoresSame && RunTogether &&
            surelyMeet(testDependence(Target, {*Other, L, SE}, SE), L, SE))
          return refuse(Reason::Dependence, Store, displayName(*Root));
      }
    }
  }
  return Error::success();
}

static bool isShared(const ScratchLoop &Copy, const Instruction &I) {
  Value *Root = FlatAddress(I).Root;
  return I.isAtomic() || isa<AllocaInst>(Root) || isReducedArray(Copy, Root);
}

bool kfe::isProvablyIndependent(ScratchLoop &Copy, Loop &L) {
  // Any two loaded pointers may be the same, so they count as one array.
  MapVector<Value *, SmallVector<Instruction *>> ByArray;
  for (Instruction *I : instructionsIn(L))
    if (addressOf(*I)) {
      Value *Root = FlatAddress(*I).Root;
      ByArray[asMarker(Root, Marker::Loaded) ? nullptr : Root].push_back(I);
    }

  return all_of(make_second_range(ByArray), [&](ArrayRef<Instruction *>
                                                    Accesses) {
    if (none_of(Accesses, [](Instruction *I) { return writesMemory(*I); }) ||
        all_of(Accesses, [&](Instruction *I) { return isShared(Copy, *I); }))
      return true;
    Value *Root = FlatAddress(*Accesses.front()).Root;
    if (!L.isLoopInvariant(Root) || any_of(Accesses, [&](Instruction *I) {
          return FlatAddress(*I).Root != Root;
        }))
      return false;
    return proveIndependence(Accesses, L, Copy.get<ScalarEvolutionAnalysis>());
  });
}

bool kfe::mayRepeatSubscript(ScratchLoop &Copy, Loop &L) {
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  ForwardSlice Varying(
      Copy, L,
      to_vector_of<Value *>(make_pointer_range(L.getHeader()->phis())));
  return any_of(instructionsIn(L), [&](Instruction *Store) {
    if (!isa<StoreInst>(Store) || isShared(Copy, *Store))
      return false;
    auto [Root, Index, Unit] = FlatAddress(*Store);
    if (!Varying.reaches(Index))
      return !Varying.reaches(Root) && isUpdate(*Store, L);
    return followsFromCounters(Index, Varying) &&
           !Subscript(*Store, L, SE).Stride &&
           any_of(sourcesOf(Index), [&](Value *Source) {
             auto *I = dyn_cast<Instruction>(Source);
             return Varying.reaches(I) &&
                    (I->isIntDivRem() ||
                     isa<CallInst, SelectInst, FPToSIInst, FPToUIInst>(I) ||
                     is_contained({Instruction::LShr, Instruction::AShr,
                                   Instruction::And},
                                  I->getOpcode()));
           });
  });
}
