// An allocation whose earlier blocks are dead when it runs again gets a
// variable of its own. The others, such as those of a vector that grows, take
// turns at one arena. Where nothing bounds a size, a check does.

#include "pass/analyse/canonicalise/Allocations.h"
#include "pass/analyse/canonicalise/Checks.h"
#include "pass/analyse/loop/Names.h"
#include "pass/ir/Iteration.h"
#include "pass/support/Conditions.h"
#include "pass/support/Functions.h"
#include "pass/support/Heap.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;
using namespace kfe;

/// The room for sizes that come from data.
constexpr uint64_t CheckedBytes = 64 << 10;
constexpr uint64_t BlockAlignment = 16;

namespace {
struct Allocation {
  Instruction *Site;
  bool OutlivesNext = false;
};
} // namespace

/// Nothing if the block may outlive the iteration.
static std::optional<Allocation> trace(Instruction &Site,
                                       const ScratchLoop &Copy) {
  auto &Loops = Copy.get<LoopAnalysis>();
  Allocation Found{&Site};
  bool IsFreed = isa<AllocaInst>(Site);
  SmallSetVector<Value *, 8> Pointers;
  Pointers.insert(&Site);
  for (size_t Next = 0; Next < Pointers.size(); ++Next)
    for (User *U : Pointers[Next]->users()) {
      auto *I = cast<Instruction>(U);
      Loop *Around = Loops.getLoopFor(I->getParent());
      IsFreed |= freesBlock(*I);
      if (isa<GetElementPtrInst, PHINode, SelectInst>(I))
        Pointers.insert(I);
      if (isa<PHINode>(I) && Loops.isLoopHeader(I->getParent())) {
        if (Around == Copy.loop())
          return std::nullopt;
        Found.OutlivesNext |= Around->contains(&Site);
      } else if (isa<StoreInst>(I) && I->getOperand(0) == Pointers[Next]) {
        if (!all_of(objectsOf(addressOf(*I)), IsaPred<AllocaInst>))
          return std::nullopt;
        IsFreed = true;
        Found.OutlivesNext |= !isa<AllocaInst>(Site) &&
                              !isParallel(*Loops.getLoopFor(Site.getParent()));
      }
    }
  return IsFreed ? std::optional(Found) : std::nullopt;
}

static void replace(Instruction &Site, Value *Block, Value *Bytes) {
  IRBuilder<> Builder(&Site);
  if (calleeName(Site) == "calloc")
    Builder.CreateMemSet(Block, Builder.getInt8(0), Bytes,
                         Align(BlockAlignment));
  Site.replaceAllUsesWith(Block);
  Site.eraseFromParent();
}

static bool comesFromData(Value &Bytes, const ScratchLoop &Copy) {
  auto &Evolution = Copy.get<ScalarEvolutionAnalysis>();
  return Evolution.getUnsignedRangeMax(Evolution.getSCEV(&Bytes))
             .ugt(CheckedBytes) &&
         any_of(sourcesOf(&Bytes), [&](Value *Source) {
           return !Copy.loop()->isLoopInvariant(Source) &&
                  (isa<LoadInst>(Source) ||
                   Source->getType()->isFloatingPointTy());
         });
}

static void giveVariable(Instruction &Site, ScratchLoop &Copy) {
  IRBuilder<> Builder(&Site);
  Value *Bytes = bytesOf(Site, Builder);
  std::string Name = valueName(displayName(Site));
  if (!comesFromData(*Bytes, Copy)) {
    AllocaInst *Variable = Copy.addVariable(*Bytes, Site, Name);
    if (Copy.Host.has(ConcurrentProperty) &&
        !threadLoopAround(
            Copy.get<LoopAnalysis>().getLoopFor(Site.getParent())))
      setTeamVariable(*Variable);
    return replace(Site, Variable, Bytes);
  }
  addCheck(Builder.CreateICmpUGT(Bytes, Builder.getInt64(CheckedBytes)), Site);
  replace(Site, Copy.addVariable(CheckedBytes, Name), Bytes);
}

static void shareArena(ArrayRef<Instruction *> Sites, ScratchLoop &Copy) {
  Value *Arena = Copy.addVariable(CheckedBytes, "arena");
  Value *Top = Copy.addVariable(sizeof(uint64_t), "allocated");
  IRBuilder<> Builder(Copy.startOfIteration(Sites));
  Builder.CreateStore(Builder.getInt64(0), Top);
  for (Instruction *Site : Sites) {
    Builder.SetInsertPoint(Site);
    Value *Bytes = bytesOf(*Site, Builder);
    Value *Used = Builder.CreateLoad(Builder.getInt64Ty(), Top);
    Value *Left = Builder.CreateSub(Builder.getInt64(CheckedBytes), Used);
    addCheck(Builder.CreateICmpUGT(Bytes, Left), *Site);
    Builder.SetInsertPoint(Site);
    Value *Padded = Builder.CreateAnd(
        Builder.CreateAdd(Bytes, Builder.getInt64(BlockAlignment - 1)),
        -BlockAlignment);
    Builder.CreateStore(Builder.CreateAdd(Used, Padded), Top);
    Value *Block = Builder.CreateInBoundsGEP(
        Builder.getInt64Ty(), Arena,
        Builder.CreateLShr(Used, 3, "", /*isExact=*/true));
    replace(*Site, Block, Bytes);
  }
}

/// A `free` of private memory has nothing to do.
static bool eraseFrees(Loop &L) {
  bool Changed = false;
  for (Instruction *I : instructionsIn(L))
    if (freesBlock(*I) &&
        all_of(objectsOf(I->getOperand(0)),
               IsaPred<AllocaInst, ConstantPointerNull, UndefValue>)) {
      I->eraseFromParent();
      Changed = true;
    }
  return Changed;
}

bool kfe::privatiseAllocations(ScratchLoop &Copy) {
  SmallVector<Instruction *> Single, Several;
  for (Instruction *I : instructionsIn(*Copy.loop()))
    if (isa<AllocaInst>(I) || allocatesBlock(*I))
      if (std::optional<Allocation> Found = trace(*I, Copy))
        (Found->OutlivesNext ? Several : Single).push_back(I);
  if (!Several.empty())
    shareArena(Several, Copy);
  for (Instruction *Site : Single) {
    Copy.invalidate();
    giveVariable(*Site, Copy);
  }
  Copy.invalidate();
  return eraseFrees(*Copy.loop()) || !Single.empty() || !Several.empty();
}
