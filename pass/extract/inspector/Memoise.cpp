// A neighbour search walks the same cell for every particle near it. An
// inspector writes no memory and keeps only minima and maxima, so a loop that
// it enters with the same inputs as before can add nothing. libkfe remembers
// recent inputs.

#include "pass/extract/inspector/Memoise.h"
#include "kfe/abi.h"
#include "pass/ir/Record.h"
#include "pass/support/Conditions.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace kfe;

using Inputs = SmallSetVector<Value *, KFE_KEY_WORDS>;

/// Whether \p V is computed from a parallel counter by arithmetic alone, and so
/// is unlikely to repeat.
static bool followsCounter(Value *V, const LoopInfo &Loops, unsigned Levels) {
  return any_of(sourcesOf(V), [&](Value *Source) {
    auto *Phi = dyn_cast<PHINode>(Source);
    return Phi && Loops.isLoopHeader(Phi->getParent()) &&
           Loops.getLoopDepth(Phi->getParent()) <= Levels;
  });
}

bool kfe::canSkip(const Loop &L) {
  BasicBlock *Exit = L.getUniqueExitBlock();
  return L.getLoopPreheader() && Exit && Exit->phis().empty() &&
         none_of(instructionsIn(L), [&](Instruction *I) {
           Value *Root = addressOf(*I) ? rootOf(addressOf(*I)) : nullptr;
           return (isa_and_nonnull<AllocaInst>(Root) && !I->isVolatile()) ||
                  any_of(I->users(), [&](User *U) {
                    return !L.contains(cast<Instruction>(U));
                  });
         });
}

/// What one run of \p L depends on.
static Inputs keyOf(const Loop &L, const LoopInfo &Loops) {
  Inputs Found;
  for (Instruction *I : instructionsIn(L))
    for (Value *Operand : I->operands())
      if (auto *Source = dyn_cast<Instruction>(Operand);
          Source && !L.contains(Source) &&
          Loops.getLoopFor(Source->getParent()))
        Found.insert(Source);
  return Found;
}

static void hoistArithmetic(Loop &L) {
  bool Changed = false;
  for (Instruction *I : instructionsIn(L))
    L.makeLoopInvariant(I, Changed);
}

static bool fitsWord(const Value *V) {
  return V->getType()->isIntOrPtrTy() &&
         V->getType()->getScalarSizeInBits() <= 64;
}

static void skipIfSeen(Loop &L, const Inputs &Key, unsigned Site,
                       Value *Spans) {
  BasicBlock *Entry = L.getLoopPreheader();
  IRBuilder<> B(&Entry->getParent()->getEntryBlock().front());
  Value *Words = B.CreateAlloca(ArrayType::get(B.getInt64Ty(), Key.size() + 1));
  B.SetInsertPoint(Entry->getTerminator());
  B.CreateStore(B.getInt64(Site), Words);
  for (auto [Index, Input] : enumerate(Key)) {
    // It may be poison where the loop would not use it.
    Value *Word = B.CreateFreeze(Input);
    B.CreateStore(Word->getType()->isPointerTy()
                      ? Word
                      : B.CreateZExt(Word, B.getInt64Ty()),
                  slotAddress(B, Words, Index + 1));
  }
  Value *Seen = callRuntime(B, "kfe_seen", B.getInt32Ty(),
                            {Spans, Words, B.getInt64(Key.size() + 1)});
  ReplaceInstWithInst(Entry->getTerminator(),
                      BranchInst::Create(L.getUniqueExitBlock(), L.getHeader(),
                                         B.CreateIsNotNull(Seen)));
}

void kfe::memoiseInnerLoops(Function &Inspector, unsigned Levels, Value *Spans,
                            FunctionAnalysisManager &FAM) {
  // One loop over a row of its own, as in a sparse product, never repeats.
  auto IsInNest = [&](Loop *L) {
    return L->getLoopDepth() > Levels + (L->isInnermost() ? 1 : 0);
  };
  if (none_of(FAM.getResult<LoopAnalysis>(Inspector).getLoopsInPreorder(),
              IsInNest))
    return FAM.clear(Inspector, Inspector.getName());
  // Choices can be hoisted once they are selects.
  FunctionPassManager Tidy;
  Tidy.addPass(SimplifyCFGPass());
  Tidy.addPass(LoopSimplifyPass());
  Tidy.run(Inspector, FAM);
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(Inspector);
  auto Nest = Loops.getLoopsInPreorder();
  for (Loop *L : reverse(Nest))
    if (IsInNest(L))
      hoistArithmetic(*L);

  SmallVector<std::pair<Loop *, Inputs>, 0> Chosen;
  for (Loop *L : Nest) {
    if (!IsInNest(L) || !canSkip(*L))
      continue;
    Inputs Key = keyOf(*L, Loops);
    if (Key.size() < KFE_KEY_WORDS && all_of(Key, [&](Value *V) {
          return fitsWord(V) && !followsCounter(V, Loops, Levels);
        }))
      Chosen.emplace_back(L, std::move(Key));
  }
  for (auto [Index, Choice] : enumerate(Chosen))
    skipIfSeen(*Choice.first, Choice.second, Index + 1, Spans);
  FAM.clear(Inspector, Inspector.getName());
}
