#include "pass/analyse/canonicalise/ThreadScratch.h"
#include "pass/analyse/canonicalise/Checks.h"
#include "pass/analyse/canonicalise/Coverage.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;

/// The arrays that the loop indexes, and writes at the same place in every
/// iteration.
static SmallSetVector<Value *, 4> findCandidates(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  auto Moves = [&](const SCEV *Part) {
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part);
    return Counter ? Counter->getLoop() == &L
                   : isa<SCEVUnknown>(Part) && !SE.isLoopInvariant(Part, &L);
  };
  SmallSetVector<Value *, 4> Overwritten;
  SmallPtrSet<Value *, 8> Indexed;
  for (Instruction *I : instructionsIn(L)) {
    Value *Address = addressOf(*I), *Root = Address ? rootOf(Address) : nullptr;
    if (!Root || isa<AllocaInst>(Root) || !L.isLoopInvariant(Root) ||
        asMarker(Root, Marker::Member))
      continue;
    if (!L.isLoopInvariant(Address))
      Indexed.insert(Root);
    if (isa<StoreInst>(I) && !SCEVExprContains(SE.getSCEV(Address), Moves))
      Overwritten.insert(Root);
  }
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase))
    Indexed.erase(rootOf(Clause->getArgOperand(1)));
  Overwritten.remove_if([&](Value *Root) { return !Indexed.contains(Root); });
  return Overwritten;
}

/// How many iterations of \p L are still to come after this one, or null.
static const SCEV *iterationsLeft(const Loop &L, ScalarEvolution &SE) {
  const SCEV *Count = SE.getExitCount(&L, L.getHeader());
  if (isa<SCEVCouldNotCompute>(Count) || L.isLoopLatch(L.getHeader()))
    return nullptr;
  const SCEV *Down = SE.getMinusOne(Count->getType());
  return SE.getAddRecExpr(SE.getAddExpr(Count, Down), Down, &L,
                          SCEV::FlagAnyWrap);
}

/// The loop and the parallel loops around \p Start, if each of their iterations
/// comes to it.
static SmallVector<Loop *, 3> levelsAround(Instruction &Start,
                                           ScratchLoop &Copy) {
  SmallVector<Loop *, 3> Levels;
  for (Loop *L = Copy.get<LoopAnalysis>().getLoopFor(Start.getParent()); L;
       L = L->getParentLoop())
    Levels.push_back(L);
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  if (!Copy.isUnconditional(Start, *Copy.loop()) ||
      !all_of(Levels, [&](Loop *L) {
        const SCEV *Left = iterationsLeft(*L, SE);
        return Left && SE.isLoopInvariant(
                           cast<SCEVAddRecExpr>(Left)->getStart(), Copy.loop());
      }))
    Levels.clear();
  return Levels;
}

static void privatise(Value &Root, const Scratch &Found,
                      ArrayRef<Loop *> Levels, ScratchLoop &Copy) {
  auto &SE = Copy.get<ScalarEvolutionAnalysis>();
  Instruction *Launch = Copy.loop()->getLoopPreheader()->getTerminator(),
              *End = Levels.front()->getLoopLatch()->getTerminator();
  SCEVExpander Expander(SE, "scratch");
  IRBuilder<> Builder(Launch);
  Value *First = Builder.CreatePtrAdd(
      &Root, Expander.expandCodeFor(Found.Begin, nullptr, Launch));
  Value *Bytes = Expander.expandCodeFor(
      SE.getSMaxExpr(Found.Bytes, SE.getZero(Found.Bytes->getType())), nullptr,
      Launch);
  std::string Name = valueName(displayName(Root));
  Value *Result = createMarker(Builder, Marker::Member, Builder.getPtrTy(),
                               {First, Builder.getTrue()}, Name);
  AllocaInst *Own = Copy.addVariable(*Bytes, *Launch, Name);

  Builder.SetInsertPoint(End);
  Value *IsLast = Builder.getTrue();
  for (Loop *L : Levels)
    IsLast = Builder.CreateAnd(Builder.CreateIsNull(Expander.expandCodeFor(
                                   iterationsLeft(*L, SE), nullptr, End)),
                               IsLast);

  Align Piece(sizeof(uint64_t));
  DenseMap<Instruction *, Value *> Offsets;
  for (Instruction *I : Found.Accesses) {
    const SCEV *Offset = SE.getMinusSCEV(
        SE.getMinusSCEV(SE.getSCEV(addressOf(*I)), SE.getSCEV(&Root)),
        Found.Begin);
    Offsets[I] = Expander.expandCodeFor(Offset, nullptr, I);
    Piece = commonAlignment(std::min(Piece, getLoadStoreAlignment(I)),
                            accessedBytes(*I));
  }
  for (Instruction *I : Found.Accesses) {
    Builder.SetInsertPoint(I);
    I->setOperand(addressOperand(*I), Builder.CreatePtrAdd(Own, Offsets[I]));
    setLoadStoreAlignment(I, Piece);
  }
  for (Instruction *I : Found.Unproven) {
    Builder.SetInsertPoint(I);
    Value *Size = Builder.getInt64(accessedBytes(*I));
    addCheck(Builder.CreateOr(Builder.CreateICmpUGE(Offsets[I], Bytes),
                              Builder.CreateICmpUGT(
                                  Builder.CreateAdd(Offsets[I], Size), Bytes)),
             *I);
  }

  // A memcpy of a few words would become as many last values.
  Builder.SetInsertPoint(End);
  Value *Count = Builder.CreateLShr(Bytes, Log2(Piece));
  Instruction *Last = SplitBlockAndInsertIfThen(
      Builder.CreateAnd(IsLast, Builder.CreateIsNotNull(Count)), End, false);
  auto [Body, Index] =
      SplitBlockAndInsertSimpleForLoop(Count, Last->getIterator());
  Builder.SetInsertPoint(Body);
  Type *Word = Builder.getIntNTy(Piece.value() * 8);
  Builder.CreateStore(
      Builder.CreateLoad(Word, Builder.CreateGEP(Word, Own, Index)),
      Builder.CreateGEP(Word, Result, Index));
}

bool kfe::privatiseThreadScratch(ScratchLoop &Copy) {
  if (!Copy.Host.needsProof())
    return false;
  for (Value *Root : findCandidates(Copy)) {
    SmallVector<Instruction *> Accesses = instructionsIn(*Copy.loop());
    erase_if(Accesses, [&](Instruction *I) {
      return !is_contained(objectsOf(addressOf(*I)), Root);
    });
    SmallVector<Loop *, 3> Levels =
        levelsAround(*Copy.startOfIteration(Accesses), Copy);
    if (Levels.empty())
      continue;
    std::optional<Scratch> Found =
        findScratch(*Levels.front(), *Root, Copy.FAM);
    auto &SE = Copy.get<ScalarEvolutionAnalysis>();
    SCEVExpander Expander(SE, "scratch");
    auto IsFixed = [&](const SCEV *S) {
      return SE.isLoopInvariant(S, Copy.loop()) && Expander.isSafeToExpand(S);
    };
    if (!Found || !IsFixed(Found->Begin) || !IsFixed(Found->Bytes))
      continue;
    privatise(*Root, *Found, Levels, Copy);
    Copy.invalidate();
    return true;
  }
  return false;
}
