#include "pass/import/openmp/Libomp.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Frontend/OpenMP/OMPIRBuilder.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

/// Field \p Index of the ident_t that \p Call takes first, or null.
static const Constant *identField(const CallBase &Call, unsigned Index) {
  const auto *Ident =
      Call.arg_empty() ? nullptr : dyn_cast<GlobalVariable>(Call.getOperand(0));
  return Ident && Ident->hasInitializer()
             ? Ident->getInitializer()->getAggregateElement(Index)
             : nullptr;
}

static bool isSections(const CallBase &Call) {
  constexpr uint64_t WorkSections = 0x400;
  const auto *Flags = dyn_cast_or_null<ConstantInt>(identField(Call, 1));
  return Flags && (Flags->getLimitedValue() & WorkSections);
}

StringRef openmp::routineOf(const Value &V) {
  StringRef Name = calleeName(V);
  if (!Name.starts_with("omp_") || !cast<CallBase>(V).getCalledFunction() ||
      !cast<CallBase>(V).getCalledFunction()->isDeclaration())
    return "";
  Name.consume_back("_");
  return Name;
}

static Entry entryOfRoutine(StringRef Name, const CallBase &Call) {
  if (Name.starts_with("omp_get_wt"))
    return Entry::None;
  if (!isa<CallInst>(Call) || !Call.arg_empty() ||
      !Call.getType()->isIntegerTy(32))
    return Entry::Other;
  if (Name == "omp_get_num_threads")
    return Entry::TeamSize;
  return Name.starts_with("omp_get_") || Name.starts_with("omp_i")
             ? Entry::Query
             : Entry::Other;
}

Entry openmp::entryOf(const Value &V) {
  const auto *Call = dyn_cast<CallBase>(&V);
  if (!Call)
    return Entry::None;
  if (StringRef Routine = routineOf(V); !Routine.empty())
    return entryOfRoutine(Routine, *Call);
  StringRef Name = Call->getCalledOperand()->getName();
  if (!Name.consume_front("__kmpc_"))
    return Entry::None;

  // Clang guards a reduction that has no atomic form with a lock of its own.
  if (Name.ends_with("critical") && Call->arg_size() == 3 &&
      Call->getArgOperand(2)->getName().contains(".atomic_reduction"))
    Name = "end_reduce";

  auto [Kind, Operands] =
      StringSwitch<std::pair<Entry, unsigned>>(Name)
          .Case("fork_call", {Entry::Fork, 3})
          .Case("fork_teams", {Entry::ForkTeams, 3})
          .Cases({"push_num_threads", "push_proc_bind"}, {Entry::Push, 3})
          .StartsWith("push_num_teams", {Entry::Push, 3})
          .Case("global_thread_num", {Entry::ThreadID, 1})
          .StartsWith("for_static_init_", {Entry::StaticInit, 9})
          .StartsWith("dist_for_static_init_", {Entry::CombinedInit, 10})
          .StartsWith("critical", {Entry::Lock, 3})
          .Case("end_critical", {Entry::Unlock, 3})
          .Case("threadprivate_cached", {Entry::Query, 5})
          .StartsWith("dispatch_init_", {Entry::DispatchInit, 7})
          .StartsWith("dispatch_next_", {Entry::DispatchNext, 6})
          .Cases({"for_static_fini", "dispatch_deinit"}, {Entry::EndLoop, 2})
          .Case("barrier", {Entry::Barrier, 2})
          .Cases({"single", "master"}, {Entry::OneThread, 2})
          .Cases({"reduce", "reduce_nowait"}, {Entry::Reduce, 7})
          .Cases({"end_single", "end_master"}, {Entry::EndBlock, 2})
          .StartsWith("end_reduce", {Entry::EndBlock, 2})
          .Default({Entry::Other, 0});
  if (!isa<CallInst>(Call) || Call->arg_size() < Operands ||
      (Kind == Entry::StaticInit && isSections(*Call)))
    return Entry::Other;
  return Kind;
}

SmallVector<CallInst *> openmp::callsTo(Function &F, Entry Kind) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (entryOf(I) == Kind)
      Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

bool openmp::isOutlined(const Function &F) {
  return F.hasLocalLinkage() && (F.getName().contains(".omp_outlined") ||
                                 F.getName().contains("..omp_par"));
}

bool openmp::isTargetRegion(const Function &F) {
  return F.getName().starts_with("__omp_offloading_") && !F.empty() &&
         F.hasLocalLinkage() && !isOutlined(F);
}

Constant *openmp::identAt(CallInst &Call) {
  OpenMPIRBuilder Builder(*Call.getModule());
  Builder.initialize();
  uint32_t Size = 0;
  Constant *Place = Builder.getOrCreateSrcLocStr(Call.getDebugLoc(), Size,
                                                 Call.getFunction());
  return Builder.getOrCreateIdent(Place, Size);
}

void openmp::eraseUnusedThreadIDs(Function &F) {
  for (CallInst *ThreadID : callsTo(F, Entry::ThreadID))
    if (ThreadID->use_empty())
      ThreadID->eraseFromParent();
}

omp::OMPScheduleType openmp::scheduleOf(const CallInst &Init) {
  using omp::OMPScheduleType;
  const auto *Known = dyn_cast<ConstantInt>(Init.getOperand(ScheduleOperand));
  return Known ? OMPScheduleType(Known->getLimitedValue() & 0x7f)
               : OMPScheduleType::None;
}

bool openmp::isDistribute(const CallInst &Init) {
  return is_contained({omp::OMPScheduleType::OrderedDistribute,
                       omp::OMPScheduleType::OrderedDistributeChunked},
                      scheduleOf(Init));
}

bool openmp::isChunked(const CallInst &Init) {
  return scheduleOf(Init) != omp::OMPScheduleType::UnorderedStatic;
}

bool openmp::keepsChunksInOrder(const CallInst &Init) {
  using omp::OMPScheduleType;
  const auto *Chunk =
      dyn_cast<ConstantInt>(Init.getArgOperand(Init.arg_size() - 1));
  return !Chunk || Chunk->getLimitedValue() > 1 ||
         !is_contained({OMPScheduleType::UnorderedStatic,
                        OMPScheduleType::UnorderedDynamicChunked,
                        OMPScheduleType::UnorderedGuidedChunked,
                        OMPScheduleType::UnorderedAuto},
                       scheduleOf(Init));
}

SmallVector<LoadInst *, 1> openmp::askedIfLast(Instruction &I) {
  SmallVector<LoadInst *, 1> Reads;
  if (entryOf(I) == Entry::StaticInit || entryOf(I) == Entry::DispatchNext)
    for (User *U :
         I.getOperand(entryOf(I) == Entry::StaticInit ? 3 : 2)->users())
      if (auto *Load = dyn_cast<LoadInst>(U))
        Reads.push_back(Load);
  return Reads;
}

CallInst *openmp::reduceTaking(Value *ListEntry) {
  for (User *U : getUnderlyingObject(ListEntry)->users())
    if (entryOf(*U) == Entry::Reduce)
      return cast<CallInst>(U);
  return nullptr;
}

Value *openmp::countOf(CallInst &Init, IRBuilderBase &Builder) {
  Type *Index = Init.getArgOperand(Init.arg_size() - 1)->getType();
  auto Bound = [&](unsigned Which) -> Value * {
    if (entryOf(Init) == Entry::DispatchInit)
      return Init.getArgOperand(3 + Which);
    return Builder.CreateLoad(Index, Init.getArgOperand(4 + Which));
  };
  Value *Lower = Bound(0), *Upper = Bound(1);
  return Builder.CreateAdd(Builder.CreateSub(Upper, Lower),
                           ConstantInt::get(Index, 1), "count");
}

void openmp::reportRuns(CallInst &Init, GlobalVariable &Descriptor,
                        kfe_host_cause Cause) {
  IRBuilder<> Builder(&Init);
  Value *Thread = callRuntime(Builder, "__kmpc_bound_thread_num",
                              Builder.getInt32Ty(), Init.getArgOperand(0));
  Builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(Builder.CreateIsNull(Thread), &Init, false));
  callRuntime(Builder, "kfe_run_on_host", Builder.getVoidTy(),
              {&Descriptor, Builder.getInt64(Cause)});
}

Value *openmp::askThreadID(IRBuilderBase &Builder, Value *Ident) {
  return callRuntime(Builder, "__kmpc_global_thread_num", Builder.getInt32Ty(),
                     Ident);
}

Value *openmp::ask(IRBuilderBase &Builder, StringRef Routine) {
  return callRuntime(Builder, Routine, Builder.getInt32Ty(), {});
}

CallInst *openmp::fork(IRBuilderBase &Builder, Value *Ident, Function &Outlined,
                       ArrayRef<Value *> Captures, Value *Threads) {
  if (Threads) {
    Threads = Builder.CreateBinaryIntrinsic(
        Intrinsic::umin, Threads, ask(Builder, "omp_get_max_threads"));
    callRuntime(Builder, "__kmpc_push_num_threads", Builder.getVoidTy(),
                {Ident, askThreadID(Builder, Ident), Threads});
  }
  SmallVector<Value *> Arguments{Ident, Builder.getInt32(Captures.size()),
                                 &Outlined};
  append_range(Arguments, Captures);
  Type *Ptr = Builder.getPtrTy();
  return Builder.CreateCall(
      Outlined.getParent()->getOrInsertFunction(
          "__kmpc_fork_call",
          FunctionType::get(Builder.getVoidTy(),
                            {Ptr, Builder.getInt32Ty(), Ptr}, true)),
      Arguments);
}

Function *openmp::outlinedBy(const CallInst &Fork) {
  auto *F = dyn_cast<Function>(Fork.getArgOperand(OutlinedOperand));
  if (!F || !F->hasExactDefinition() || F->isVarArg() ||
      !F->getReturnType()->isVoidTy() ||
      F->arg_size() + FirstCaptureOperand !=
          Fork.arg_size() + FirstCaptureParameter)
    return nullptr;
  for (auto [Parameter, Capture] :
       zip(drop_begin(F->args(), FirstCaptureParameter),
           drop_begin(Fork.args(), FirstCaptureOperand)))
    if (Parameter.getType() != Capture->getType())
      return nullptr;
  return F;
}

SmallVector<CallInst *, 2> openmp::pushesFor(CallInst &Fork) {
  SmallVector<CallInst *, 2> Pushes;
  SmallPtrSet<BasicBlock *, 4> Seen;
  // An `if` clause puts a branch in between.
  for (BasicBlock *Block = Fork.getParent(); Block && Seen.insert(Block).second;
       Block = Block->getSinglePredecessor()) {
    auto End = Block == Fork.getParent() ? Fork.getIterator() : Block->end();
    for (Instruction &I : reverse(make_range(Block->begin(), End))) {
      Entry Kind = entryOf(I);
      if (Kind == Entry::Push)
        Pushes.push_back(cast<CallInst>(&I));
      else if (!is_contained({Entry::None, Entry::ThreadID, Entry::Query},
                             Kind))
        return Pushes;
    }
  }
  return Pushes;
}

LoopAnnotation openmp::identify(const CallInst &Call) {
  // The text is ";file;function;line;column;;".
  StringRef Text;
  LoopAnnotation Loop;
  SourcePlace &Place = Loop.Place;
  if (const Constant *Field = identField(Call, 4);
      Field && getConstantStringInfo(Field, Text) && Text.consume_back(";;")) {
    auto [UpToLine, Column] = Text.rsplit(';');
    auto [UpToFunction, Line] = UpToLine.rsplit(';');
    auto [File, Function] = UpToFunction.rsplit(';');
    Function = Function.split('<').first;
    Function = Function.substr(Function.find_last_of(": ") + 1);
    if (!Line.getAsInteger(10, Place.Line) &&
        !Column.getAsInteger(10, Place.Column) && Place.Line != 0) {
      // flang names its module there, and not the file.
      Place.File = File == ";FIRModule" && Call.getDebugLoc()
                       ? Call.getDebugLoc()->getFilename()
                       : File.substr(1);
      Loop.KernelName = (Function.split('.').first + "_" + Line).str();
      return Loop;
    }
  }
  if (const DebugLoc &Location = Call.getDebugLoc())
    Place = {Location->getFilename().str(), Location.getLine(),
             Location.getCol()};
  else
    Place = {Call.getModule()->getSourceFileName(), 0, 0};
  return Loop;
}

std::string openmp::describe(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  if (isSections(Call))
    return "'sections'";
  StringRef Construct =
      StringSwitch<StringRef>(Name)
          .StartsWith("__kmpc_critical", "'critical'")
          .Cases({"__kmpc_ordered", "__kmpc_doacross_init"}, "'ordered'")
          .StartsWith("__kmpc_dispatch_fini", "'ordered'")
          .StartsWith("__kmpc_omp_task", "tasks")
          .StartsWith("__kmpc_task", "tasks")
          .StartsWith("__kmpc_cancel", "'cancel'")
          .StartsWith("__kmpc_threadprivate", "'threadprivate'")
          .StartsWith("__kmpc_fork", "a nested parallel region")
          .StartsWith("__kmpc_push", "a nested parallel region")
          .StartsWith("__kmpc_serialized", "'parallel if'")
          .StartsWith("__kmpc_dispatch", "a dynamic schedule")
          .StartsWith("__kmpc_dist", "'distribute parallel do'")
          .Case("__kmpc_barrier", "'barrier'")
          .Case("__kmpc_flush", "'flush'")
          .Case("__kmpc_masked", "'masked'")
          .Case("__kmpc_copyprivate", "'copyprivate'")
          .Cases({"__kmpc_alloc", "__kmpc_aligned_alloc"}, "'allocate'")
          .StartsWith("__kmpc_", "another OpenMP construct")
          .Default("");
  return Construct.empty() ? "'" + Name.rtrim('_').str() + "'"
                           : Construct.str();
}
