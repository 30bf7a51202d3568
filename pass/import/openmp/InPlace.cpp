// Prepares a loop for an import within its own function, and imports those that
// need no copy: with `taskloop` and `target simd`, the loop itself is the right
// thing to run on the host.

#include "pass/analyse/loop/HostLoops.h"
#include "pass/import/openmp/Annotate.h"
#include "pass/import/openmp/Shares.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

void openmp::prepareInPlace(ThreadCode &Code) {
  Code.run();
  auto &Loops = Code.get<LoopAnalysis>();
  Code.inlineCalls([&](CallBase &Call) {
    Function *Callee = Call.getCalledFunction();
    auto IsLocal = [](Value *V) { return isa<AllocaInst>(rootOf(V)); };
    auto HasThreads = [](Instruction &I) {
      return startsLoop(entryOf(I)) || entryOf(I) == Entry::Fork ||
             entryOf(I) == Entry::ForkTeams || calleeName(I) == MarkerName;
    };
    return Callee &&
           (Loops.getLoopFor(Call.getParent()) ||
            any_of(Call.args(), IsLocal)) &&
           !findReachable(*Callee, HasThreads);
  });
  Code.simplify();
}

static bool asksAboutThread(const Instruction &I) {
  return is_contained({Entry::Query, Entry::TeamSize, Entry::ThreadID},
                      entryOf(I)) ||
         calleeName(I).starts_with("llvm.threadlocal.address");
}

bool openmp::hoistQueries(Loop &L, Instruction &Point) {
  bool Asks = false;
  for (Instruction *I : instructionsIn(L)) {
    if (!asksAboutThread(*I))
      continue;
    Asks |= entryOf(*I) != Entry::ThreadID;
    if (calleeName(*I) == "__kmpc_threadprivate_cached") {
      IRBuilder<> Builder(&Point);
      I->setOperand(1, askThreadID(Builder, I->getOperand(0)));
    }
    if (L.hasLoopInvariantOperands(I))
      I->moveBefore(Point.getIterator());
  }
  return Asks;
}

Error openmp::checkBody(const Loop &L, ArrayRef<Entry> Allowed) {
  auto NeedsThreads = [](Instruction &I) {
    return entryOf(I) != Entry::None || calleeName(I) == MarkerName;
  };
  for (Instruction *I : instructionsIn(L)) {
    if (is_contained(Allowed, entryOf(*I)))
      continue;
    auto *Call = dyn_cast<CallBase>(I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    Instruction *Found = NeedsThreads(*I) ? I
                         : Callee         ? findReachable(*Callee, NeedsThreads)
                                          : nullptr;
    if (!Found || entryOf(*Found) == Entry::ThreadID)
      continue;
    if (calleeName(*Found) == MarkerName ||
        is_contained({Entry::Fork, Entry::Push, Entry::Query}, entryOf(*Found)))
      return leave("it has a nested parallel region that depends on its "
                   "threads; use 'collapse', or one level of parallelism");
    return leave("it uses " + describe(cast<CallBase>(*Found)) +
                 ", which needs threads; use 'atomic' or a reduction instead, "
                 "or move that to a loop of its own");
  }
  return Error::success();
}

uint64_t openmp::guessWork(const Loop &L, const LoopInfo &Loops) {
  constexpr unsigned LogOfTrips = 6, MaxDepth = 4;
  uint64_t Work = 0;
  for (BasicBlock *Block : L.blocks())
    Work += Block->size() << LogOfTrips * std::min(Loops.getLoopDepth(Block) -
                                                       L.getLoopDepth(),
                                                   MaxDepth);
  return Work;
}

/// Code.Loops has the loops. With \p InChunks the program knows which
/// iterations one thread runs.
static void annotateInPlace(ThreadCode &Code, bool InChunks) {
  findPrivateMemory(Code);
  SmallVector<PendingLoop, 1> Loops;
  for (WorksharingLoop &L : Code.Loops) {
    LLVMContext &Context = Code.F->getContext();
    PendingLoop &Pending = Loops.emplace_back(
        beginAnnotation(L, property(Context, ThreadsProperty)));
    Pending.InChunks = InChunks;
    if (hoistQueries(*L.Iterations,
                     *L.Iterations->getLoopPreheader()->getFirstInsertionPt()))
      Pending.Properties.push_back(property(Context, TalliesProperty));
  }
  finishAnnotations(Code, Loops, [](IRBuilderBase &Builder) {
    return ask(Builder, "omp_get_num_threads");
  });
}

static void addLoop(ThreadCode &Code, Loop &L, LoopAnnotation Annotation) {
  WorksharingLoop &Added = Code.Loops.emplace_back();
  Added.Iterations = &L;
  Added.Counter = counterOf(L);
  Added.Annotation = std::move(Annotation);
}

/// __kmpc_taskloop(ident, thread, task, if, &lower, &upper, step, nogroup,
///                 schedule, size, ...)
enum { TaskOperand = 2, LowerOperand = 4, GrainOperand = 8, ByCount = 2 };

/// Makes a few large tasks instead, if libkfe expects to launch them.
static void mergeTasks(CallInst &Taskloop, uint64_t WorkEach) {
  IRBuilder<> Builder(&Taskloop);
  Type *Int64 = Builder.getInt64Ty();
  Value *Count = Builder.CreateSub(
      Builder.CreateLoad(Int64, Taskloop.getArgOperand(LowerOperand + 1)),
      Builder.CreateLoad(Int64, Taskloop.getArgOperand(LowerOperand)));
  Value *Tasks = callRuntime(Builder, "kfe_task_count", Int64,
                             {Builder.CreateAdd(Count, Builder.getInt64(1)),
                              Builder.getInt64(WorkEach)});
  Value *Keeps = Builder.CreateIsNull(Tasks);
  Use &Grain = Taskloop.getArgOperandUse(GrainOperand),
      &Size = Taskloop.getArgOperandUse(GrainOperand + 1);
  Grain = Builder.CreateSelect(Keeps, Grain, Builder.getInt32(ByCount));
  Size = Builder.CreateSelect(Keeps, Size, Tasks);
}

void openmp::importTaskloop(CallInst &Taskloop, FunctionAnalysisManager &FAM,
                            Reporter Report) {
  constexpr unsigned EntryOperand = 5;
  auto *Task = dyn_cast<CallInst>(
      getUnderlyingObject(Taskloop.getArgOperand(TaskOperand)));
  auto *Run = Task && Task->arg_size() > EntryOperand
                  ? dyn_cast<Function>(Task->getArgOperand(EntryOperand))
                  : nullptr;
  auto ReportForm = [&] {
    Report(Taskloop, "KFE does not know the form of this 'taskloop'; use "
                     "'parallel for'");
  };
  if (!Run || Run->empty() || Run->arg_size() != 2 || !Run->hasOneUse())
    return ReportForm();
  ThreadCode Code(Run, FAM);
  // The task finds its private variables through a pointer to a function.
  for (int Round = 0; Round < 2; ++Round) {
    Code.inlineCalls();
    Code.simplify();
  }
  Code.run(LoopSimplifyPass());
  auto &Loops = Code.get<LoopAnalysis>();
  Loop *L = Loops.empty() ? nullptr : *Loops.rbegin();
  if (!L || !counterOf(*L))
    return ReportForm();
  if (Error Failure =
          checkBody(*L, {Entry::Query, Entry::TeamSize, Entry::ThreadID}))
    return Report(Taskloop, toString(std::move(Failure)));

  // A task's own variables, or its thread's, could show how long it is.
  auto *Grain = dyn_cast<Constant>(Taskloop.getArgOperand(GrainOperand));
  const bool HasSize = !Grain || !Grain->isNullValue();
  if (!HasSize || none_of(instructionsIn(*L), [&](Instruction *I) {
        return asksAboutThread(*I) ||
               (writesMemory(*I) && rootOf(addressOf(*I)) == Run->getArg(1));
      }))
    mergeTasks(Taskloop, guessWork(*L, Loops));
  addLoop(Code, *L, identify(Taskloop));
  annotateInPlace(Code, HasSize);
}

static void findSimdLoops(ThreadCode &Code, ArrayRef<Loop *> Loops) {
  for (Loop *L : Loops)
    if (getBooleanLoopAttribute(L, "llvm.loop.vectorize.enable") &&
        counterOf(*L) && !isParallel(*L))
      addLoop(Code, *L, readAnnotation(*L));
    else
      findSimdLoops(Code, L->getSubLoops());
}

bool openmp::importSimdLoops(Function &Target, FunctionAnalysisManager &FAM) {
  if (none_of(Target, [](BasicBlock &Block) {
        MDNode *ID = Block.getTerminator()->getMetadata(LLVMContext::MD_loop);
        return ID && findOptionMDForLoopID(ID, "llvm.loop.vectorize.enable");
      }))
    return false;
  ThreadCode Code(&Target, FAM);
  prepareInPlace(Code);
  Code.run(LoopSimplifyPass());
  findSimdLoops(Code, Code.get<LoopAnalysis>().getTopLevelLoops());
  // A `simd` loop runs in order, but for its lanes.
  annotateInPlace(Code, /*InChunks=*/true);
  return !Code.Loops.empty();
}
