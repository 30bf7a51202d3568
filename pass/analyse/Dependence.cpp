#include "pass/analyse/Dependence.h"
#include "pass/analyse/Influence.h"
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
