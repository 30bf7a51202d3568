// A `teams` region becomes one team, so that the parallel regions in it can be
// imported. Without `num_teams` that is the implementation's choice; with it,
// nothing may show how many teams there are.

#include "pass/import/openmp/Region.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// __kmpc_push_num_teams(ident, thread, teams..., thread limit), or null. Zero
/// stands for a clause that is absent.
static CallInst *teamClauses(const Region &R) {
  auto *const *Found = find_if(R.Pushes, [](CallInst *Push) {
    return Push->getCalledOperand()->getName().contains("num_teams");
  });
  return Found == R.Pushes.end() ? nullptr : *Found;
}

/// What every team runs, as opposed to its share of a `distribute` loop.
static SmallVector<Instruction *> replicatedCode(Function &F) {
  SmallVector<Instruction *> Code;
  SmallSetVector<PointerIntPair<BasicBlock *, 1, bool>, 16> Blocks;
  Blocks.insert({&F.front(), false});
  for (size_t Next = 0; Next < Blocks.size(); ++Next) {
    auto [Block, IsShared] = Blocks[Next];
    for (Instruction &I : *Block) {
      if (startsLoop(entryOf(I)) || entryOf(I) == Entry::EndLoop)
        IsShared = entryOf(I) != Entry::EndLoop;
      else if (!IsShared)
        Code.push_back(&I);
    }
    for (BasicBlock *Successor : successors(Block))
      Blocks.insert({Successor, IsShared});
  }
  return Code;
}

static bool isReduced(const Value &Variable) {
  return any_of(Variable.users(), [&](const User *U) {
    const auto *Store = dyn_cast<StoreInst>(U);
    return Store && Store->getValueOperand() == &Variable &&
           reduceTaking(Store->getOperand(1));
  });
}

bool openmp::canRunAsOneTeam(Region &R) {
  CallInst *Clauses = teamClauses(R);
  if (!Clauses ||
      match(Clauses->getArgOperand(2), m_CombineOr(m_Zero(), m_One())))
    return true;
  findGuards(R);
  SmallPtrSet<const Value *, 4> Started;
  return none_of(replicatedCode(*R.F), [&](Instruction *I) {
    if (R.isGuarded(I->getParent()))
      return false;
    // A team's part of a reduction is set once, to the operator's identity.
    const Value *Variable =
        isa<StoreInst>(I) ? objectsOf(addressOf(*I)).front() : nullptr;
    if (isa_and_nonnull<AllocaInst>(Variable) && isReduced(*Variable))
      return !Started.insert(Variable).second;
    return entryOf(*I) == Entry::Fork || hasSharedEffects(*I, R);
  });
}

Value *openmp::threadLimitOf(const Region &R) {
  CallInst *Clauses = teamClauses(R);
  return Clauses ? Clauses->getArgOperand(Clauses->arg_size() - 1)
                 : ConstantInt::get(Type::getInt32Ty(R.F->getContext()), 0);
}

void openmp::limitThreads(CallInst &Fork, Value *Limit) {
  SmallVector<CallInst *, 2> Pushes = pushesFor(Fork);
  auto *Stated = find_if(Pushes, [](CallInst *Push) {
    return Push->getCalledOperand()->getName().ends_with("num_threads");
  });
  IRBuilder<> Builder(Stated == Pushes.end() ? &Fork : *Stated);
  auto Ask = [&](StringRef Name) {
    return callRuntime(Builder, Name, Builder.getInt32Ty(), {});
  };
  Limit = Builder.CreateSelect(Builder.CreateIsNull(Limit),
                               Ask("omp_get_teams_thread_limit"), Limit);
  Value *Wanted = Stated == Pushes.end() ? Ask("omp_get_max_threads")
                                         : (*Stated)->getArgOperand(2);
  Value *Threads = Builder.CreateSelect(
      Builder.CreateIsNull(Limit), Wanted,
      Builder.CreateBinaryIntrinsic(Intrinsic::smin, Wanted, Limit));
  if (Stated != Pushes.end())
    return (*Stated)->setArgOperand(2, Threads);
  Value *Ident = Fork.getArgOperand(0);
  callRuntime(Builder, "__kmpc_push_num_threads", Builder.getVoidTy(),
              {Ident, askThreadID(Builder, Ident), Threads});
}
