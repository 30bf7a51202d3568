#include "pass/analyse/Dependence.h"
#include "pass/analyse/Collisions.h"
#include "pass/analyse/Influence.h"
#include "pass/analyse/Markers.h"
#include "pass/analyse/Names.h"
#include "pass/analyse/PlainOperations.h"
#include "pass/analyse/Pointers.h"
#include "pass/analyse/Refusal.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"

using namespace llvm;
using namespace kfe;

bool kfe::isReducedArray(const ScratchLoop &Copy, const Value *Root) {
  return any_of(Copy.Sections, [&](const ScratchSection &Stated) {
    return Stated.Reduction && rootOf(Stated.Base) == Root;
  });
}

/// Whether no `if` in \p L keeps \p I from running.
static bool isUnconditional(ScratchLoop &Copy, const Instruction &I,
                            const Loop &L) {
  const BasicBlock *Block = I.getParent();
  for (Loop *Around = Copy.get<LoopAnalysis>().getLoopFor(Block);
       Around != L.getParentLoop(); Around = Around->getParentLoop()) {
    if (!Around->getLoopLatch() || !Copy.get<DominatorTreeAnalysis>().dominates(
                                       Block, Around->getLoopLatch()))
      return false;
    Block = Around->getHeader();
  }
  return true;
}

/// How far \p Index moves from one iteration of \p L to the next, or null.
static const SCEV *strideOf(const SCEV *Index, const Loop &L,
                            ScalarEvolution &Evolution) {
  while (!Evolution.isLoopInvariant(Index, &L)) {
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(Index);
    if (!Counter || !Counter->isAffine() ||
        !Evolution.isLoopInvariant(Counter->getOperand(1), &L))
      return nullptr;
    if (Counter->getLoop() == &L)
      return Counter->getOperand(1);
    Index = Counter->getStart();
  }
  return Evolution.getZero(Index->getType());
}

/// Longer distances are left to the launch, as the loop may be shorter.
static bool isFewStridesApart(const SCEV *Distance, const SCEV *Stride,
                              const Loop &L, ScalarEvolution &Evolution) {
  constexpr int64_t MaxIterationsApart = 4;
  int64_t MostPasses = Evolution.getSmallConstantMaxTripCount(&L);
  for (int64_t Apart : seq_inclusive(-MaxIterationsApart, MaxIterationsApart))
    if (Apart && (!MostPasses || std::abs(Apart) + 1 < MostPasses) &&
        Distance ==
            Evolution.getMulExpr(
                Stride, Evolution.getConstant(Stride->getType(), Apart, true)))
      return true;
  return false;
}

Error kfe::checkIndependence(ScratchLoop &Copy, Loop &L) {
  auto &Evolution = Copy.get<ScalarEvolutionAnalysis>();
  MapVector<Value *, SmallVector<Instruction *>> ByRoot;
  for (Instruction *I : instructionsIn(L))
    if (isa<LoadInst, StoreInst>(I) && !I->isAtomic() &&
        isUnconditional(Copy, *I, L))
      ByRoot[FlatAddress(*I).Root].push_back(I);
  Influence Varying(
      Copy, L,
      to_vector_of<Value *>(make_pointer_range(L.getHeader()->phis())));

  for (const auto &[Root, Accesses] : ByRoot) {
    if (isa<AllocaInst>(Root) || isReducedArray(Copy, Root) ||
        !L.isLoopInvariant(Root))
      continue;
    for (Instruction *Store : make_filter_range(Accesses, IsaPred<StoreInst>)) {
      FlatAddress Target(*Store);
      const SCEV *Index = Evolution.getSCEV(Target.Index);
      const SCEV *Stride = strideOf(Index, L, Evolution);
      if (!Stride)
        continue;
      Value *Stored = Store->getOperand(0);
      if (Stride->isZero()) {
        if (Varying.reaches(Stored) &&
            Evolution.getSmallConstantMaxTripCount(&L) != 2)
          return refuse(Reason::SharedTemporary, Store, displayName(*Root));
        continue;
      }
      for (Instruction *Other : Accesses) {
        FlatAddress Source(*Other);
        bool StoresSame = isa<StoreInst>(Other) &&
                          Other->getOperand(0) == Stored &&
                          !Varying.reaches(Stored);
        if (!StoresSame && Source.Unit == Target.Unit &&
            Copy.get<LoopAnalysis>().getLoopFor(Other->getParent()) ==
                Copy.get<LoopAnalysis>().getLoopFor(Store->getParent()) &&
            isFewStridesApart(
                Evolution.getMinusSCEV(Evolution.getSCEV(Source.Index), Index),
                Stride, L, Evolution))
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

/// Whether the two move in step, and both lie within one stride.
static bool keepToOneStride(Instruction &Store, Instruction &Other,
                            const Loop &L, ScalarEvolution &Evolution) {
  FlatAddress Target(Store), Source(Other);
  const SCEV *Index = Evolution.getSCEV(Target.Index);
  const auto *Counter = dyn_cast<SCEVAddRecExpr>(Index);
  const auto *Distance = dyn_cast<SCEVConstant>(
      Evolution.getMinusSCEV(Evolution.getSCEV(Source.Index), Index));
  if (Target.Root != Source.Root || Target.Unit != Source.Unit ||
      !L.isLoopInvariant(Target.Root) || !Counter || !Distance ||
      Counter->getLoop() != &L || !Counter->isAffine())
    return false;
  int64_t Offset = Distance->getAPInt().getSExtValue();
  int64_t Reach = Offset >= 0
                      ? Offset + divideCeil(accessedBytes(Other), Target.Unit)
                      : divideCeil(accessedBytes(Store), Target.Unit) - Offset;
  Reach =
      std::max<int64_t>(Reach, divideCeil(accessedBytes(Store), Target.Unit));
  const SCEV *Stride = Evolution.getAbsExpr(Counter->getOperand(1), true);
  return Evolution.isKnownPredicate(
      CmpInst::ICMP_SGE, Stride,
      Evolution.getConstant(Stride->getType(), Reach));
}

bool kfe::isProvablyIndependent(ScratchLoop &Copy, Loop &L) {
  // Any two loaded pointers may be the same.
  auto ArrayOf = [](const Instruction &I) {
    Value *Root = FlatAddress(I).Root;
    return asMarker(Root, Marker::Loaded) ? nullptr : Root;
  };
  SmallVector<Instruction *> Accesses = instructionsIn(L);
  erase_if(Accesses, [](Instruction *I) { return !addressOf(*I); });
  for (Instruction *Store : Accesses)
    for (Instruction *Other : Accesses)
      if (writesMemory(*Store) && ArrayOf(*Store) == ArrayOf(*Other) &&
          !(isShared(Copy, *Store) && isShared(Copy, *Other)) &&
          !keepToOneStride(*Store, *Other, L,
                           Copy.get<ScalarEvolutionAnalysis>()))
        return false;
  return true;
}

bool kfe::hasDoubtfulSubscript(ScratchLoop &Copy, Loop &L) {
  auto &Evolution = Copy.get<ScalarEvolutionAnalysis>();
  Influence Varying(
      Copy, L,
      to_vector_of<Value *>(make_pointer_range(L.getHeader()->phis())));
  return any_of(instructionsIn(L), [&](Instruction *Store) {
    if (!isa<StoreInst>(Store) || isShared(Copy, *Store))
      return false;
    auto [Root, Index, Unit] = FlatAddress(*Store);
    if (!Varying.reaches(Index))
      return !Varying.reaches(Root) && isUpdate(*Store);
    return followsFromCounters(Index, Varying) &&
           !strideOf(Evolution.getSCEV(Index), L, Evolution) &&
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
