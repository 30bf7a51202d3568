// A region in CUDA's style becomes a `parallel for` over its teams. Each team
// runs its threads in turn, so the host too gives the region the sizes that it
// asks for, which libomp would not.

#include "pass/analyse/loop/HostLoops.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/Nest.h"
#include "pass/import/openmp/Teams.h"
#include "pass/ir/Emitter.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::openmp;

/// No GPU has more, and OpenMP allows fewer than a clause asks for.
constexpr unsigned MaxThreads = 1024;
/// For a region that adapts to any number.
constexpr unsigned DefaultTeams = 256;

// These stand for values from outside a working copy, until it is inlined.
constexpr StringLiteral SizeName = "kfe.openmp.size";
constexpr StringLiteral LimitName = "omp_get_thread_limit",
                        DefaultSizeName = "omp_get_max_threads";

static void answer(Function &F, StringRef Name, Value *Answer) {
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (calleeName(I) == Name || routineOf(I) == Name) {
      I.replaceAllUsesWith(Answer);
      I.eraseFromParent();
    }
}

/// Whether a thread could be waiting in a loop for what \p I reads.
static bool isPolled(Instruction &I, const LoopInfo &Loops) {
  Loop *L = Loops.getLoopFor(I.getParent());
  if (!L || !isa<LoadInst>(I) || !(I.isAtomic() || I.isVolatile()))
    return false;
  SmallSetVector<User *, 8> Users(from_range, I.users());
  for (size_t Next = 0; Next < Users.size(); ++Next) {
    auto *Step = cast<Instruction>(Users[Next]);
    if (!L->contains(Step) || isa<AtomicCmpXchgInst>(Step))
      continue;
    if (Step->isTerminator() && L->isLoopExiting(Step->getParent()) &&
        none_of(*Step->getParent(), [](Instruction &Other) {
          return entryOf(Other) == Entry::Barrier;
        }))
      return true;
    Users.insert_range(Step->users());
  }
  return false;
}

/// \p IsThread tells a parallel region from the `teams` region around it.
static Error checkKernel(Region &R, bool IsThread) {
  using enum Entry;
  const char *Fix = "; use 'teams distribute parallel for'";
  for (Instruction &I : instructions(*R.F)) {
    Entry Kind = entryOf(I);
    bool IsKnown =
        is_contained({None, ThreadID, StaticInit, EndLoop, Barrier, OneThread,
                      Reduce, EndBlock, TeamSize, Lock, Unlock},
                     Kind) ||
        (!IsThread &&
         (Kind == Push || (Kind == Fork && outlinedBy(cast<CallInst>(I))))) ||
        is_contained<StringRef>({"omp_get_team_num", "omp_get_num_teams",
                                 "omp_get_thread_num", LimitName,
                                 DefaultSizeName},
                                routineOf(I));
    if (!IsKnown)
      return leave("it uses " + describe(cast<CallBase>(I)) + Fix);
    if (IsThread && isPolled(I, R.get<LoopAnalysis>()))
      return leave("its threads may wait for each other in a loop; use "
                   "'barrier'");
    auto IsHidden = [&](Instruction &Each) {
      return callsUnknownCode(Each, R.FAM) ||
             (&Each != &I && entryOf(Each) != None) ||
             calleeName(Each).starts_with("llvm.threadlocal.address");
    };
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Kind == None && Call &&
        (IsHidden(I) || findReachable(*Callee, IsHidden)))
      return leave("it " +
                   (Callee && !Callee->isIntrinsic()
                        ? "calls '" + displayName(*Callee) + "', which"
                        : std::string("makes a call that")) +
                   " may depend on its thread; define that function in this "
                   "file, and call it by name");
  }
  return Error::success();
}

/// Gives member \p Own of \p Members its share of the loop that \p Init starts.
static void shareOut(CallInst &Init, Value *Own, Value *Members) {
  IRBuilder<> B(&Init);
  Value *Total = countOf(Init, B);
  Type *Index = Total->getType();
  Value *One = ConstantInt::get(Index, 1);
  Own = B.CreateZExtOrTrunc(Own, Index);
  Members = B.CreateZExtOrTrunc(Members, Index);
  Value *First, *Count, *Stride, *IsLast;
  if (is_contained({omp::OMPScheduleType::UnorderedStatic,
                    omp::OMPScheduleType::OrderedDistribute},
                   scheduleOf(Init))) {
    Value *Each = B.CreateUDiv(Total, Members),
          *Spare = B.CreateURem(Total, Members);
    First = B.CreateAdd(B.CreateMul(Own, Each),
                        B.CreateBinaryIntrinsic(Intrinsic::umin, Own, Spare));
    Count = B.CreateAdd(Each, B.CreateZExt(B.CreateICmpULT(Own, Spare), Index));
    Stride = Total;
    IsLast = B.CreateAnd(B.CreateIsNotNull(Count),
                         B.CreateICmpEQ(B.CreateAdd(First, Count), Total));
  } else {
    Count = Init.getArgOperand(Init.arg_size() - 1);
    First = B.CreateMul(Own, Count);
    Stride = B.CreateMul(Members, Count);
    IsLast = B.CreateICmpEQ(
        Own,
        B.CreateURem(B.CreateUDiv(B.CreateSub(Total, One), Count), Members));
  }
  First = B.CreateAdd(B.CreateLoad(Index, Init.getArgOperand(4)), First);
  B.CreateStore(B.CreateZExt(IsLast, B.getInt32Ty()), Init.getArgOperand(3));
  B.CreateStore(First, Init.getArgOperand(4));
  B.CreateStore(B.CreateSub(B.CreateAdd(First, Count), One),
                Init.getArgOperand(5));
  B.CreateStore(Stride, Init.getArgOperand(6));
  Init.eraseFromParent();
}

/// Replaces the worksharing constructs by arithmetic on the answers to two
/// questions. A reduction is combined under its lock.
static void lowerConstructs(Region &R, StringRef AskOwn, StringRef AskMembers) {
  for (CallInst *Init : callsTo(*R.F, Entry::StaticInit)) {
    IRBuilder<> Builder(Init);
    Value *Own = ask(Builder, AskOwn);
    shareOut(*Init, Own, ask(Builder, AskMembers));
  }
  for (CallInst *Asks : callsTo(*R.F, Entry::OneThread)) {
    IRBuilder<> Builder(Asks);
    Asks->replaceAllUsesWith(Builder.CreateZExt(
        Builder.CreateIsNull(ask(Builder, AskOwn)), Asks->getType()));
    Asks->eraseFromParent();
  }
  removeShields(*R.F);
}

static void lockReductions(Function &F) {
  for (Instruction &I : instructions(F)) {
    StringRef Name = calleeName(I);
    if (entryOf(I) != Entry::Reduce && !Name.starts_with("__kmpc_end_reduce"))
      continue;
    auto &Call = cast<CallInst>(I);
    IRBuilder<> Builder(&Call);
    Value *Ident = Call.getArgOperand(0);
    callRuntime(Builder,
                entryOf(I) == Entry::Reduce ? "__kmpc_critical"
                                            : "__kmpc_end_critical",
                Builder.getVoidTy(),
                {Ident, askThreadID(Builder, Ident),
                 Call.getArgOperand(Call.arg_size() - 1)});
  }
}

/// Puts the threads of \p Team, in turn, in the place of its fork.
static void inlineTeam(Region &Team) {
  IRBuilder<> Builder(&Team.Fork);
  Function &Teams = *Team.Fork.getFunction();
  Value *Size = nullptr;
  for (CallInst *Push : Team.Pushes)
    if (calleeName(*Push).ends_with("num_threads"))
      Size = Builder.CreateBinaryIntrinsic(
          Intrinsic::umin,
          Builder.CreateBinaryIntrinsic(Intrinsic::smax, Push->getArgOperand(2),
                                        Builder.getInt32(1)),
          ask(Builder, LimitName));
  if (!Size)
    Size = ask(Builder, DefaultSizeName);

  Builder.SetInsertPointPastAllocas(Team.F);
  Builder.SetCurrentDebugLocation({});
  auto *StandIn = cast<Instruction>(ask(Builder, SizeName));
  lowerConstructs(Team, "omp_get_thread_num", "omp_get_num_threads");
  answer(*Team.F, "omp_get_num_threads", StandIn);
  runThreadsInTurn(Team, *StandIn);
  Team.replaceFork();
  answer(Teams, SizeName, Size);
}

namespace {
struct Sizes {
  Sizes(Region &R, IRBuilderBase &Builder);
  Value *Teams, *ThreadLimit, *Threads;
};
} // namespace

Sizes::Sizes(Region &R, IRBuilderBase &Builder) {
  auto OrElse = [&](Value *Stated, function_ref<Value *()> Default) -> Value * {
    Value *IsStated = Builder.CreateICmpSGT(Stated, Builder.getInt32(0));
    return match(IsStated, m_One())
               ? Stated
               : Builder.CreateSelect(IsStated, Stated, Default());
  };
  auto Setting = [&](Value *Clause, StringRef Routine) {
    return OrElse(Clause, [&] { return ask(Builder, Routine); });
  };
  const TeamsClauses Clauses(R);
  // A region that never asks how many teams there are gets one, as from libomp.
  const bool Adapts = findReachable(*R.F, [](Instruction &I) {
    return routineOf(I) == "omp_get_num_teams" ||
           (startsLoop(entryOf(I)) && isDistribute(cast<CallInst>(I)));
  });
  Teams = OrElse(Setting(Clauses.Teams, "omp_get_max_teams"),
                 [&] { return Builder.getInt32(Adapts ? DefaultTeams : 1); });
  Value *Limit = Setting(Clauses.ThreadLimit, "omp_get_teams_thread_limit");
  ThreadLimit = OrElse(Limit, [&] { return Builder.getInt32(MaxThreads); });
  Threads = OrElse(Limit, [&] { return ask(Builder, "omp_get_max_threads"); });
}

/// Makes a parallel region that takes R's arguments and the three Sizes, and
/// runs R for each team.
static Function *createLoopOverTeams(Region &R) {
  Emitter B(R.F->getContext());
  Type *Int32 = B.getInt32Ty();
  SmallVector<Type *> Types(R.F->getFunctionType()->params());
  Types.append(3, Int32);
  // A clone has the right attributes, and a subprogram of its own.
  Function *F = Function::Create(FunctionType::get(B.getVoidTy(), Types, false),
                                 GlobalValue::InternalLinkage,
                                 R.F->getName() + ".teams", R.F->getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(R.F->args(), F->args())) {
    Map[&Old] = &New;
    New.setName(Old.getName());
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(F, R.F, Map, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  F->addFnAttr(KernelAttribute);
  BasicBlock *Body = &F->getEntryBlock();
  auto NewBlock = [&](BasicBlock *Before) {
    return BasicBlock::Create(B.getContext(), "", F, Before);
  };
  BasicBlock *Start = NewBlock(Body), *Header = NewBlock(Body),
             *Latch = NewBlock(nullptr), *End = NewBlock(nullptr);
  B.SetInsertPoint(Start);
  for (Instruction &I : make_early_inc_range(*Body))
    if (auto *Variable = dyn_cast<AllocaInst>(&I);
        Variable && isa<Constant>(Variable->getArraySize()))
      I.moveBefore(*Start, Start->end());
  if (DISubprogram *Scope = F->getSubprogram(); Scope && R.Fork.getDebugLoc())
    B.SetCurrentDebugLocation(
        DILocation::get(B.getContext(), R.Fork.getDebugLoc().getLine(),
                        R.Fork.getDebugLoc().getCol(), Scope));

  auto Variable = [&](Value *First) {
    Value *Made = B.CreateAlloca(Int32);
    B.CreateStore(First, Made);
    return Made;
  };
  auto Size = [&](unsigned Index) {
    return F->getArg(R.F->arg_size() + Index);
  };
  Value *Ident = R.Fork.getArgOperand(0), *One = B.getInt32(1),
        *IsLast = Variable(B.getInt32(0)), *Stride = Variable(One),
        *Upper = Variable(B.CreateNSWSub(Size(0), One)),
        *Lower = Variable(B.getInt32(0)),
        *Thread = B.CreateLoad(Int32, F->getArg(0));
  callRuntime(B, "__kmpc_for_static_init_4", B.getVoidTy(),
              {Ident, Thread,
               B.getInt32(to_underlying(omp::OMPScheduleType::UnorderedStatic)),
               IsLast, Lower, Upper, Stride, One, One});
  auto AtMostMax = [&](Value *Threads) {
    return B.CreateBinaryIntrinsic(Intrinsic::umin, Threads,
                                   B.getInt32(MaxThreads));
  };
  Value *First = B.CreateLoad(Int32, Lower);
  B.CreateBr(Header);

  B.SetInsertPoint(Header);
  PHINode *Team = B.CreatePHI(Int32, 2, "team");
  B.CreateCondBr(B.CreateICmpSLE(Team, B.CreateLoad(Int32, Upper)), Body, End);
  B.SetInsertPoint(Latch);
  Team->addIncoming(First, Start);
  Team->addIncoming(B.CreateNSWAdd(Team, One), Latch);
  B.CreateBr(Header);
  B.SetInsertPoint(End);
  callRuntime(B, "__kmpc_for_static_fini", B.getVoidTy(),
              {Ident, B.CreateLoad(Int32, F->getArg(0))});
  B.CreateRetVoid();

  // A team's variables, of whatever size, end with it.
  B.SetInsertPoint(Body->begin());
  Value *Stack = B.CreateStackSave();
  for (Instruction &I : *Start)
    if (auto *Own = dyn_cast<AllocaInst>(&I);
        Own && !is_contained({IsLast, Lower, Upper, Stride}, Own))
      B.CreateLifetimeStart(Own);
  Value *Limit = AtMostMax(Size(1)), *Threads = AtMostMax(Size(2));
  for (ReturnInst *Return : Returns) {
    B.SetInsertPoint(Return);
    B.CreateStackRestore(Stack);
    B.CreateBr(Latch);
    Return->eraseFromParent();
  }
  answer(*F, "omp_get_team_num", Team);
  answer(*F, "omp_get_num_teams", Size(0));
  answer(*F, LimitName, Limit);
  answer(*F, DefaultSizeName, Threads);
  return F;
}

/// Threads that update their team's memory atomically must take turns, as
/// extraction makes that private.
static void annotateThreadLoops(Function &F, FunctionAnalysisManager &FAM) {
  ThreadCode Code(&F, FAM);
  Code.simplify();
  for (Loop *L : Code.get<LoopAnalysis>().getLoopsInPreorder())
    if (findOptionMDForLoop(L, ConcurrentProperty) &&
        none_of(instructionsIn(*L), [](Instruction *I) {
          return I->isAtomic() && addressOf(*I) &&
                 any_of(objectsOf(addressOf(*I)), IsaPred<AllocaInst>);
        }))
      writeAnnotation(*L, {});
}

Error openmp::replaceByKernel(Region &R, bool IsOneTeam) {
  if (Error Failure = checkKernel(R, /*IsThread=*/false))
    return Failure;
  for (CallInst *Fork : callsTo(*R.F, Entry::Fork)) {
    Region Team(*Fork, R.FAM);
    if (Error Failure = checkKernel(Team, /*IsThread=*/true))
      return Failure;
  }
  IRBuilder<> Builder(&R.Fork);
  Sizes Chosen(R, Builder);
  if (IsOneTeam)
    Chosen.Teams = Builder.getInt32(1);

  lowerConstructs(R, "omp_get_team_num", "omp_get_num_teams");
  lockReductions(*R.F);
  eraseLibraryCalls(*R.F);
  answer(*R.F, "omp_get_thread_num", Builder.getInt32(0));
  answer(*R.F, "omp_get_num_threads", Builder.getInt32(1));
  for (CallInst *Fork : callsTo(*R.F, Entry::Fork)) {
    Region Team(*Fork, R.FAM);
    R.Sources.insert_range(Team.Sources);
    inlineTeam(Team);
  }
  Function *Outlined = createLoopOverTeams(R);
  annotateThreadLoops(*Outlined, R.FAM);

  SmallVector<Value *> Captures = R.arguments();
  Captures.append({Chosen.Teams, Chosen.ThreadLimit, Chosen.Threads});
  fork(Builder, R.Fork.getArgOperand(0), *Outlined, Captures, Chosen.Teams);
  R.eraseFork();
  return Error::success();
}
