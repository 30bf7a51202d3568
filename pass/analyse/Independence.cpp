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

/// Whether \p B is a few rows from \p A, as in a recurrence along the loop.
static bool areNeighbours(const Subscript &A, const Subscript &B,
                          ScalarEvolution &SE) {
  if (A.Stride != B.Stride || A.Stride->isZero())
    return false;
  auto Start = [](const SCEV *Offset) {
    while (const auto *Walk = dyn_cast<SCEVAddRecExpr>(Offset))
      Offset = Walk->getStart();
    return Offset;
  };
  const SCEV *Shift = SE.getMinusSCEV(Start(A.Offset), Start(B.Offset));
  return !isa<SCEVConstant>(Shift) &&
         any_of(seq_inclusive(-MaxDistance, MaxDistance), [&](int64_t Rows) {
           return isa<SCEVConstant>(SE.getAddExpr(
               Shift,
               SE.getMulExpr(SE.getConstant(Shift->getType(), Rows, true),
                             A.Stride)));
         });
}

Error kfe::checkProspects(ScratchLoop &Copy, Loop &L) {
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  const LoopInfo &Loops = Copy.get<LoopAnalysis>();
  MapVector<Value *, SmallVector<Instruction *>> ByRoot;
  for (Instruction *I : instructionsIn(L))
    if (addressOf(*I) && !isShared(Copy, *I))
      ByRoot[FlatAddress(*I).Root].push_back(I);
  auto Moves = [&](Instruction *I) {
    return followsDirectly(addressOf(*I), L, Loops);
  };
  auto HasFixedBounds = [&](Instruction *I) {
    for (Loop *In = Loops.getLoopFor(I->getParent()); In != &L;
         In = In->getParentLoop())
      if (const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(In);
          isa<SCEVCouldNotCompute>(Count) || !SE.isLoopInvariant(Count, &L))
        return false;
    return true;
  };
  for (const auto &[Root, Accesses] : ByRoot)
    for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>)) {
      const Subscript Target(*Store, L, SE);
      // Of an irregular nest, the inner loops are the better bet.
      const bool IsIrregular =
          !Target.Stride && Loops.getLoopFor(Store->getParent()) != &L &&
          HasFixedBounds(Store) && !asMarker(Root, Marker::Loaded);
      if (!Moves(Store) || IsIrregular ||
          any_of(Accesses, [&](Instruction *Other) {
            const Subscript Used(*Other, L, SE);
            return (!Moves(Other) && !HasFixedBounds(Other)) ||
                   (Target.Stride &&
                    (areNeighbours(Target, Used, SE) ||
                     surelyMeet(testDependence(Target, Used, SE), L, SE)));
          }))
        return refuse(Reason::Unproven, Store, displayName(*Root));
    }
  return Error::success();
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
