#include "pass/analyse/canonicalise/TableLoops.h"
#include "annotations/Annotations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace kfe;

/// The 27 neighbours of a cell, and the test that ends the loop.
constexpr unsigned MaxCount = 28;
/// More would keep the scheduler from tuning the body.
constexpr unsigned MaxInstructions = 1000;

static bool readsOffset(Instruction &I, const Loop &L, ScalarEvolution &SE) {
  if (!isa<LoadInst>(I) || !I.getType()->isIntegerTy())
    return false;
  const auto *Table =
      dyn_cast<GlobalVariable>(getUnderlyingObject(addressOf(I)));
  const auto *Walk =
      dyn_cast<SCEVAddRecExpr>(SE.removePointerBase(SE.getSCEV(addressOf(I))));
  return Table && Table->isConstant() && Table->hasDefinitiveInitializer() &&
         Walk && Walk->getLoop() == &L &&
         all_of(Walk->operands(), IsaPred<SCEVConstant>) && entersAddress(I);
}

/// A list such as `{largest, a, b}` hides that `largest` is reduced.
static bool readsList(Instruction &I, const ScratchLoop &Copy) {
  SmallVector<const Value *, 2> Objects = objectsOf(addressOf(I));
  if (!isa<LoadInst>(I) || Objects.size() != 1 || !isa<AllocaInst>(Objects[0]))
    return false;
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  return any_of(Copy.loop()->getHeader()->phis(), [&](PHINode &Carried) {
    bool Counts = SE.isSCEVable(Carried.getType()) &&
                  isa<SCEVAddRecExpr>(SE.getSCEV(&Carried));
    return !Counts && any_of(Carried.users(), [&](User *U) {
      return isa<StoreInst>(U) && rootOf(U->getOperand(1)) == Objects[0];
    });
  });
}

static bool unrollOne(ScratchLoop &Copy) {
  Copy.invalidate();
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  auto &Loops = Copy.get<LoopAnalysis>();
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->isInnermost() || isParallel(*L))
      continue;
    SmallVector<Instruction *> Body = instructionsIn(*L);
    if (none_of(Body, [&](Instruction *I) {
          return readsOffset(*I, *L, SE) || readsList(*I, Copy) ||
                 I->getType()->isX86_FP80Ty();
        }))
      continue;
    UnrollLoopOptions Wholly = {};
    Wholly.Count = SE.getSmallConstantTripCount(L);
    if (Wholly.Count == 0 || Wholly.Count > MaxCount ||
        Copy.F->getInstructionCount() + Wholly.Count * Body.size() >
            MaxInstructions)
      continue;
    auto &Dominators = Copy.get<DominatorTreeAnalysis>();
    formLCSSARecursively(*L->getOutermostLoop(), Dominators, &Loops, &SE);
    return UnrollLoop(L, Wholly, &Loops, &SE, &Dominators,
                      &Copy.get<AssumptionAnalysis>(), /*TTI=*/nullptr,
                      /*ORE=*/nullptr, /*PreserveLCSSA=*/true) ==
           LoopUnrollResult::FullyUnrolled;
  }
  return false;
}

bool kfe::unrollTableLoops(ScratchLoop &Copy) {
  bool Changed = false;
  while (unrollOne(Copy))
    Changed = true;
  return Changed;
}
