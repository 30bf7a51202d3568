// Without `num_teams` the number of teams is the implementation's choice; with
// it, nothing may show how many there are. If so, a `distribute` loop can as
// well be shared among threads, and one that is combined with `parallel for`
// can be left to a single team.

#include "pass/import/openmp/Teams.h"
#include "pass/import/openmp/Nest.h"
#include "pass/support/Functions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/EarlyCSE.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// They are in __kmpc_push_num_teams(ident, thread, [least,] teams, limit).
TeamsClauses::TeamsClauses(const Region &R) {
  Teams = ThreadLimit =
      ConstantInt::get(Type::getInt32Ty(R.F->getContext()), 0);
  for (CallInst *Push : R.Pushes)
    if (calleeName(*Push).contains("num_teams")) {
      Teams = Push->getArgOperand(Push->arg_size() - 2);
      ThreadLimit = Push->getArgOperand(Push->arg_size() - 1);
    }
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

static bool isCombinedInit(Instruction &I) {
  return entryOf(I) == Entry::CombinedInit;
}

/// Whether teams do something besides their shares of loops.
static bool hasReplicatedEffects(Region &R) {
  R.findGuards();
  SmallPtrSet<const Value *, 4> Started;
  return any_of(replicatedCode(*R.F), [&](Instruction *I) {
    if (R.isGuarded(I->getParent()) ||
        (isa<StoreInst>(I) && isa<UndefValue>(I->getOperand(0))))
      return false;
    // A team's part of a reduction is set once, to the operator's identity.
    const Value *Variable =
        isa<StoreInst>(I) ? objectsOf(addressOf(*I)).front() : nullptr;
    if (isa_and_nonnull<AllocaInst>(Variable) && isReduced(*Variable))
      return !Started.insert(Variable).second;
    if (entryOf(*I) != Entry::Fork)
      return hasSharedEffects(*I, R);
    Function *Outlined = outlinedBy(*cast<CallInst>(I));
    return !Outlined || !findReachable(*Outlined, isCombinedInit);
  });
}

static CallInst *numThreadsOf(CallInst &Fork) {
  SmallVector<CallInst *, 2> Pushes = pushesFor(Fork);
  auto *Stated = find_if(Pushes, [](CallInst *Push) {
    return calleeName(*Push).ends_with("num_threads");
  });
  return Stated == Pushes.end() ? nullptr : *Stated;
}

/// Replaces the number of threads that \p Fork asks for.
static void changeThreads(CallInst &Fork,
                          function_ref<Value *(IRBuilderBase &, Value *)> New) {
  CallInst *Stated = numThreadsOf(Fork);
  IRBuilder<> Builder(&Fork);
  Value *Threads = New(Builder, Stated ? Stated->getArgOperand(2)
                                       : ask(Builder, "omp_get_max_threads"));
  Value *Ident = Fork.getArgOperand(0);
  callRuntime(Builder, "__kmpc_push_num_threads", Builder.getVoidTy(),
              {Ident, askThreadID(Builder, Ident), Threads});
  if (Stated)
    Stated->eraseFromParent();
}

void openmp::foldParallelIf(Function &Teams) {
  for (CallInst *Fork : callsTo(Teams, Entry::Fork)) {
    BasicBlock *Then = Fork->getParent(),
               *Before = Then->getSinglePredecessor();
    auto *If = Before ? dyn_cast<BranchInst>(Before->getTerminator()) : nullptr;
    if (!If || !If->isConditional() || If->getSuccessor(0) != Then ||
        none_of(*If->getSuccessor(1),
                [](Instruction &I) {
                  return calleeName(I) == "__kmpc_serialized_parallel";
                }) ||
        !If->getSuccessor(1)->getSinglePredecessor())
      continue;
    changeThreads(*Fork, [&](IRBuilderBase &Builder, Value *Wanted) {
      return Builder.CreateSelect(If->getCondition(), Wanted,
                                  Builder.getInt32(1));
    });
    If->setCondition(ConstantInt::getTrue(Teams.getContext()));
  }
  removeUnreachableBlocks(Teams);
}

/// Keeps \p Fork within the `thread_limit` of the teams that it was in.
static void limitThreads(CallInst &Fork, Value *Stated) {
  changeThreads(Fork, [&](IRBuilderBase &Builder, Value *Wanted) {
    Value *Limit = Builder.CreateSelect(
        Builder.CreateIsNull(Stated),
        ask(Builder, "omp_get_teams_thread_limit"), Stated);
    return Builder.CreateSelect(
        Builder.CreateIsNull(Limit), Wanted,
        Builder.CreateBinaryIntrinsic(Intrinsic::smin, Wanted, Limit));
  });
}

/// In a single team, flang's combined loop is a plain one.
static void dropDistribution(CallInst &Init) {
  constexpr unsigned TeamBoundOperand = 6;
  SmallVector<Value *> Arguments(Init.args());
  Arguments.erase(Arguments.begin() + TeamBoundOperand);
  IRBuilder<> Builder(&Init);
  callRuntime(Builder,
              ("__kmpc_" + calleeName(Init).split("dist_").second).str(),
              Builder.getVoidTy(), Arguments);
  Init.eraseFromParent();
}

static void runAsOneTeam(Region &R) {
  for (Function *Part : reachableFrom(*R.F))
    for (CallInst *Init : callsTo(*Part, Entry::CombinedInit))
      dropDistribution(*Init);
  R.eraseLifetimeStarts();
  for (CallInst *Init : callsTo(*R.F, Entry::StaticInit)) {
    IRBuilder<> Builder(Init);
    Builder.CreateStore(Builder.getInt32(1), Init->getArgOperand(3));
    Builder.CreateStore(countOf(*Init, Builder), Init->getArgOperand(6));
  }
  // Only the initial thread is left, and the Push calls need its real ID.
  for (CallInst *Push : callsTo(*R.F, Entry::Push)) {
    IRBuilder<> Builder(Push);
    Push->setArgOperand(1, askThreadID(Builder, Push->getArgOperand(0)));
  }
  removeShields(*R.F);
  eraseLibraryCalls(*R.F);
  R.run(SROAPass(SROAOptions::PreserveCFG), EarlyCSEPass());

  Function &Host = *R.Fork.getFunction();
  SmallVector<CallInst *> Others = callsTo(Host, Entry::Fork);
  Value *Limit = TeamsClauses(R).ThreadLimit;
  R.replaceFork();
  for (CallInst *Inner : callsTo(Host, Entry::Fork))
    if (!is_contained(Others, Inner))
      limitThreads(*Inner, Limit);
}

/// Each thread stands for a team.
static void runAsThreads(Region &R) {
  using omp::OMPScheduleType;
  IRBuilder<> Builder(&R.Fork);
  for (CallInst *Init : callsTo(*R.F, Entry::StaticInit))
    Init->setArgOperand(
        ScheduleOperand,
        Builder.getInt32(to_underlying(
            scheduleOf(*Init) == OMPScheduleType::OrderedDistribute
                ? OMPScheduleType::UnorderedStatic
                : OMPScheduleType::UnorderedStaticChunked)));
  ValueToValueMapTy Map;
  Function *Outlined = CloneFunction(R.F, Map);
  Value *Teams = TeamsClauses(R).Teams;
  Value *Threads =
      match(Teams, m_Zero())
          ? nullptr
          : Builder.CreateSelect(Builder.CreateIsNull(Teams),
                                 Builder.getInt32(INT32_MAX), Teams);
  fork(Builder, R.Fork.getArgOperand(0), *Outlined, R.arguments(), Threads);
  R.eraseFork();
}

/// Whether \p Init's bounds go to a parallel region, which shares them out.
static bool isCombined(CallInst &Init) {
  return any_of(Init.getArgOperand(4)->users(), [](User *Load) {
    auto Forks = [](User *U) { return entryOf(*U) == Entry::Fork; };
    return isa<LoadInst>(Load) && any_of(Load->users(), [&](User *U) {
             return Forks(U) || (isa<CastInst>(U) && any_of(U->users(), Forks));
           });
  });
}

Error openmp::replaceTeams(Region &R) {
  using enum Entry;
  auto Has = [&](function_ref<bool(Instruction &)> Matches) {
    return findReachable(*R.F, Matches) != nullptr;
  };
  const bool Asks = Has([](Instruction &I) {
    return entryOf(I) == Query || entryOf(I) == TeamSize;
  });
  const bool AsksForTeam =
      Has([](Instruction &I) { return routineOf(I).contains("_team"); });
  const bool HasLoops = Has([](Instruction &I) {
    return startsLoop(entryOf(I)) || isCombinedInit(I);
  });
  const bool IsPlain = all_of(instructions(*R.F), [](Instruction &I) {
    return is_contained({None, Fork, Push, ThreadID, StaticInit, EndLoop,
                         Reduce, EndBlock, Query, TeamSize},
                        entryOf(I));
  });
  SmallVector<CallInst *> Inits = callsTo(*R.F, StaticInit);
  auto Combines = [](CallInst *Init) { return isCombined(*Init); };
  Value *Teams = TeamsClauses(R).Teams;

  if (IsPlain && !Inits.empty() && none_of(Inits, Combines) && !Asks &&
      !hasReplicatedEffects(R)) {
    runAsThreads(R);
    return Error::success();
  }
  if (IsPlain && HasLoops && all_of(Inits, Combines) &&
      (match(Teams, m_CombineOr(m_Zero(), m_One())) ||
       (!AsksForTeam && !hasReplicatedEffects(R)))) {
    runAsOneTeam(R);
    return Error::success();
  }
  return replaceByKernel(R);
}
