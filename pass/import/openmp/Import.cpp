// kfe-import-openmp. A parallel region is imported whole if its team cannot
// show, and otherwise loop by loop. `teams` and `target` come down to those
// two.

#include "annotations/ValueNames.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/OpenMP.h"
#include "pass/import/openmp/Outlined.h"
#include "pass/import/openmp/Shares.h"
#include "pass/import/openmp/Teams.h"
#include "pass/ir/Descriptors.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static cl::opt<bool> Enabled("kfe-openmp", cl::ValueDisallowed,
                             cl::desc("Also offload OpenMP worksharing loops"));

/// Marks a function that the import must leave alone, as after a first run.
static constexpr char ImportedAttribute[] = "kfe.openmp.imported";
static constexpr char RequestedAttribute[] = "kfe.openmp.requested";

static bool usesOpenMP(Function &F) {
  return isTargetRegion(F) || any_of(instructions(F), [](Instruction &I) {
           return entryOf(I) != Entry::None;
         });
}

static bool hasConstructs(Module &M) {
  return any_of(M, [](Function &F) {
    return F.getName().starts_with("__kmpc_") || isTargetRegion(F);
  });
}

bool kfe::requestOpenMPImport(Module &M) {
  if (!Enabled)
    return false;
  for (Function &F : M)
    if (!F.empty())
      F.addFnAttr(RequestedAttribute);
  return hasConstructs(M);
}

namespace {

class Importer {
public:
  Importer(Module &M, FunctionAnalysisManager &FAM) : M(M), FAM(FAM) {}
  void run();

private:
  SmallVector<Function *> functions() const;
  SmallVector<CallInst *>
  calls(function_ref<bool(const Instruction &)> Matches) const;
  SmallVector<CallInst *> calls(Entry Kind) const {
    return calls([&](const Instruction &I) { return entryOf(I) == Kind; });
  }
  void importTarget(Function &Target);
  void importTeams(CallInst &Fork);
  void importParallel(CallInst &Fork);
  void importRegions();
  void importLoops();
  void eraseDeadSources();
  bool isLeftOver(Function &F, unsigned Depth = 0) const;
  void report(CallInst &Start, const Twine &Why);
  void reportRegion(CallInst &Fork);

  Module &M;
  FunctionAnalysisManager &FAM;
  SmallSetVector<Function *, 8> Hosts, Imported;
  /// The parts of regions that have had their warning.
  SmallPtrSet<Function *, 8> Reported;
};

} // namespace

/// Those that may still have something to import.
SmallVector<Function *> Importer::functions() const {
  SmallVector<Function *> Found;
  for (Function &F : M)
    if (!F.empty() && !F.hasFnAttribute(FallbackAttribute) &&
        !F.hasFnAttribute(ImportedAttribute))
      Found.push_back(&F);
  return Found;
}

SmallVector<CallInst *>
Importer::calls(function_ref<bool(const Instruction &)> Matches) const {
  SmallVector<CallInst *> Found;
  for (Function *F : functions())
    for (Instruction &I : instructions(*F))
      if (isa<CallInst>(I) && Matches(I))
        Found.push_back(cast<CallInst>(&I));
  return Found;
}

static bool isTaskloop(const Instruction &I) {
  return calleeName(I).starts_with("__kmpc_taskloop");
}

static bool startsOwnLoop(const Instruction &I) {
  return startsLoop(entryOf(I)) && !isDistribute(cast<CallInst>(I));
}

/// Warns now, and tells libkfe of each run.
void Importer::report(CallInst &Start, const Twine &Why) {
  const bool IsLoop = startsLoop(entryOf(Start)) || isTaskloop(Start);
  std::string Refusal = (Why + " [kfe-openmp]").str();
  M.getContext().diagnose(DiagnosticInfoOptimizationFailure("kfe", "openmp",
                                                            Start.getDebugLoc(),
                                                            Start.getParent())
                          << "kfe: this " << (IsLoop ? "loop" : "region")
                          << " stays on the host, with libomp: " << Refusal);
  GlobalVariable *Descriptor =
      defineLoop(M, {identify(Start).Place, "openmp", Refusal});
  if (Function *Outlined = IsLoop ? nullptr : outlinedBy(Start)) {
    Reported.insert(Outlined);
    Reported.insert_range(reachableFrom(*Outlined));
  }
  if (startsLoop(entryOf(Start)))
    return reportRuns(Start, *Descriptor, KFE_HOST_REFUSED);
  IRBuilder<> Builder(&Start);
  callRuntime(Builder, "kfe_run_on_host", Builder.getVoidTy(),
              {Descriptor, Builder.getInt64(KFE_HOST_REFUSED)});
  Builder.SetInsertPoint(Start.getNextNode());
  endHostRun(Builder, Descriptor);
}

/// A `target` region with no loop construct is a kernel of one team.
void Importer::importTarget(Function &Target) {
  auto HasOwnImport = [](Instruction &I) {
    return entryOf(I) == Entry::ForkTeams || startsLoop(entryOf(I)) ||
           isTaskloop(I) || hasParallelLoop(*I.getFunction());
  };
  if (findReachable(Target, HasOwnImport) || importSimdLoops(Target, FAM) ||
      !Target.hasOneUse() || !isa<CallInst>(Target.user_back()))
    return;
  // With debug information, one such function wraps another.
  auto &Call = *cast<CallInst>(Target.user_back());
  if (isTargetRegion(*Call.getFunction()))
    return;

  FAM.clear(Target, Target.getName());
  CallInst *Fork = forkBody(Target, Call);
  Region R(*Fork, FAM);
  Error Failure = replaceByKernel(R, /*IsOneTeam=*/true);
  if (!Failure) {
    Hosts.insert(&Target);
    Imported.insert_range(R.Sources);
    return;
  }
  if (findReachable(*R.F, [&](Instruction &I) {
        return entryOf(I) == Entry::Fork || I.hasMetadata(LLVMContext::MD_loop);
      }))
    report(*Fork, toString(std::move(Failure)));
  else
    consumeError(std::move(Failure));
  callInstead(*Fork);
}

void Importer::importTeams(CallInst &Fork) {
  Function *Host = Fork.getFunction();
  Function &Teams = *outlinedBy(Fork);
  foldParallelIf(Teams);
  // With debug information, the body is in a function of its own.
  for (Function *Part : reachableFrom(Teams))
    if (isOutlined(*Part))
      foldParallelIf(*Part);
  FAM.clear();
  Region R(Fork, FAM);
  if (Error Failure = replaceTeams(R))
    return report(Fork, toString(std::move(Failure)));
  Hosts.insert(Host);
  Imported.insert_range(R.Sources);
}

static Error analyse(Region &R);

/// A region inside a loop may as well have one thread, if that cannot show.
static Error serialiseNestedRegions(Region &R) {
  SmallVector<CallInst *> Forks = callsTo(*R.F, Entry::Fork);
  if (!all_of(Forks, [&](CallInst *Fork) {
        return R.loopAround(*Fork) && outlinedBy(*Fork);
      }))
    return leave("it uses a nested parallel region");
  for (CallInst *Fork : Forks) {
    Region Inner(*Fork, R.FAM);
    if (Error Failure = analyse(Inner))
      return Failure;
    annotateLoops(Inner, {});
    R.Sources.insert_range(Inner.Sources);
    Inner.replaceFork();
  }
  if (!Forks.empty()) {
    R.simplify();
    R.findLoops();
  }
  return Error::success();
}

static Error analyse(Region &R) {
  if (!R.findLoops().empty())
    return leave("it has a loop whose form KFE does not know");
  if (Error Failure = serialiseNestedRegions(R))
    return Failure;
  if (Error Failure = checkTeamIndependence(R))
    return Failure;
  if (Error Failure = checkThreadState(R))
    return Failure;
  ThreadMemory Memory = findPrivateMemory(R);
  if (!Memory.Kept.empty())
    return leave("each thread keeps its own '" +
                 displayName(*Memory.Kept.front()) + "'");
  return Error::success();
}

void Importer::importParallel(CallInst &Call) {
  using enum Entry;
  auto Remark = [&](Error Failure) {
    M.getContext().diagnose(OptimizationRemark("kfe", "LoopByLoop", &Call)
                            << "this region is imported loop by loop, because "
                            << toString(std::move(Failure)));
  };
  Function &Outlined = *outlinedBy(Call);
  if (Error Failure = checkConstructs(
          Outlined,
          {Fork, Push, ThreadID, StaticInit, DispatchInit, DispatchNext,
           EndLoop, Barrier, OneThread, Reduce, EndBlock, TeamSize}))
    return Remark(std::move(Failure));
  // A recursion would nest regions for ever.
  if (any_of(reachableFrom(Outlined), [](Function *Part) {
        return isOutlined(*Part) && reachableFrom(*Part).contains(Part);
      }))
    return Remark(leave("it is recursive"));
  Region R(Call, FAM);
  if (Error Failure = analyse(R))
    return Remark(std::move(Failure));

  SmallVector<MDNode *> Properties;
  for (WorksharingLoop &L : R.Loops)
    Properties.push_back(addFallback(R, L));
  addHandovers(R);
  annotateLoops(R, Properties);
  Hosts.insert(Call.getFunction());
  Imported.insert_range(R.Sources);
  R.replaceFork();
}

/// Outer regions go first, and may take the inner ones along.
void Importer::importRegions() {
  SmallVector<WeakVH> Outer, Inner;
  SetVector<Function *> Inside;
  SmallVector<CallInst *> Forks = calls(Entry::Fork);
  erase_if(Forks, [](CallInst *Fork) {
    Function *Outlined = outlinedBy(*Fork);
    return !Outlined || Outlined->hasFnAttribute(FallbackAttribute) ||
           !findReachable(*Outlined, startsOwnLoop);
  });
  for (CallInst *Fork : Forks) {
    Inside.insert(outlinedBy(*Fork));
    Inside.insert_range(reachableFrom(*outlinedBy(*Fork)));
  }
  for (CallInst *Fork : Forks)
    (Inside.contains(Fork->getFunction()) ? Inner : Outer).push_back(Fork);
  for (const auto &Group : {&Outer, &Inner}) {
    for (Value *Fork : *Group)
      if (Fork && !isLeftOver(*cast<CallInst>(Fork)->getFunction()))
        importParallel(*cast<CallInst>(Fork));
    eraseDeadSources();
  }
}

void Importer::eraseDeadSources() {
  auto Erase = [&](Function *F) {
    if (!F->hasLocalLinkage() || !F->use_empty())
      return false;
    Hosts.remove(F);
    FAM.clear(*F, F->getName());
    F->eraseFromParent();
    return true;
  };
  while (Imported.remove_if(Erase))
    ;
}

/// Whether \p F has been imported, and is now only for a false `if` clause.
bool Importer::isLeftOver(Function &F, unsigned Depth) const {
  constexpr unsigned MaxDepth = 8;
  if (!Imported.contains(&F) || !F.hasLocalLinkage() || Depth == MaxDepth)
    return false;
  return all_of(F.users(), [&](User *U) {
    auto *Call = dyn_cast<CallBase>(U);
    return Call && ((isOutlined(F) && Call->getCalledFunction() == &F &&
                     !isOutlined(*Call->getFunction())) ||
                    isLeftOver(*Call->getFunction(), Depth + 1));
  });
}

/// Reports a region that has parallel work, but no loop construct.
void Importer::reportRegion(CallInst &Fork) {
  Function *Outlined = outlinedBy(Fork);
  auto Has = [&](function_ref<bool(Instruction &)> Matches) {
    return findReachable(*Outlined, Matches);
  };
  if (!Outlined || Outlined->hasFnAttribute(FallbackAttribute) ||
      Has([&](Instruction &I) {
        return startsLoop(entryOf(I)) || isTaskloop(I) ||
               entryOf(I) == Entry::CombinedInit ||
               calleeName(I) == "kfe_run_on_host" ||
               (I.isTerminator() && hasParallelLoop(*I.getFunction()));
      }))
    return;
  if (Instruction *Work = Has([](Instruction &I) {
        return calleeName(I) == "__kmpc_omp_task" ||
               (entryOf(I) == Entry::Other &&
                describe(cast<CallBase>(I)) == "'sections'");
      }))
    return report(Fork, "its work is in " + describe(cast<CallBase>(*Work)) +
                            ", and a device runs only loops; use 'for' or "
                            "'taskloop'");
  // Code that KFE cannot see may have the loops.
  if (Has([](Instruction &I) {
        return routineOf(I) == "omp_get_thread_num";
      }) &&
      Has([&](Instruction &I) {
        return FAM.getResult<LoopAnalysis>(*I.getFunction())
                   .getLoopFor(I.getParent()) != nullptr;
      }) &&
      !Has([&](Instruction &I) { return callsUnknownCode(I, FAM); }))
    report(Fork, "it shares out its work by thread number; use 'for'");
}

void Importer::importLoops() {
  auto Report = [&](CallInst &Start, const Twine &Why) { report(Start, Why); };
  FAM.clear();
  for (CallInst *Fork : calls(Entry::Fork))
    if (!isLeftOver(*Fork->getFunction()) &&
        !Reported.contains(Fork->getFunction()))
      reportRegion(*Fork);
  for (CallInst *Taskloop : calls(isTaskloop))
    importTaskloop(*Taskloop, FAM, Report);
  for (Function *F : functions())
    if (any_of(instructions(*F), startsOwnLoop) && !isLeftOver(*F)) {
      importShares(*F, FAM, Report);
      for (CallInst *End : callsTo(*F, Entry::EndLoop)) {
        IRBuilder<> Builder(End->getNextNode());
        endHostRun(Builder, nullptr);
      }
    }
}

/// Clears away what stands between one loop and the next, which might be fused.
/// flang and MLIR pass a region its captures in a struct.
static void tidy(Function &Host, FunctionAnalysisManager &FAM) {
  eraseUnusedThreadIDs(Host);
  nameValuesAfterVariables(Host);
  ThreadCode(&Host, FAM)
      .run(SROAPass(SROAOptions::PreserveCFG), InstSimplifyPass());
}

/// Tells libkfe that libomp's threads will be spinning.
static void announce(CallInst &Fork) {
  IRBuilder<> Builder(&Fork);
  Constant *Flag = Fork.getModule()->getOrInsertGlobal("kfe_has_forked",
                                                       Builder.getInt64Ty());
  auto *Earlier = dyn_cast_or_null<StoreInst>(Fork.getPrevNode());
  if (!Earlier || Earlier->getPointerOperand() != Flag)
    Builder.CreateAlignedStore(Builder.getInt64(1), Flag, Align(8))
        ->setAtomic(AtomicOrdering::Monotonic);
}

void Importer::run() {
  for (Function *F : functions()) {
    // libomp throws nothing, but its header does not say so. The mark keeps
    // the inliner from making an invoke of a call again.
    for (Instruction &I : make_early_inc_range(instructions(*F)))
      if (!routineOf(I).empty()) {
        cast<CallBase>(I).setDoesNotThrow();
        if (auto *Invoke = dyn_cast<InvokeInst>(&I))
          changeToCall(Invoke);
      }
    removeUnreachableBlocks(*F);
    repairHostRuns(*F, FAM);
    makeRunningTotals(*F, FAM);
  }
  SmallVector<BasicBlock *> Parallel;
  for (Function *F : functions())
    if (isOutlined(*F) || isTargetRegion(*F) ||
        F->getName().starts_with(".omp_") ||
        any_of(instructions(*F),
               [](Instruction &I) { return startsLoop(entryOf(I)); }))
      append_range(Parallel, make_pointer_range(*F));
  settleContraction(Parallel);
  FAM.clear();
  SmallVector<Function *> Targets = functions();
  erase_if(Targets, [](Function *F) { return !isTargetRegion(*F); });
  nameCaptures(functions());
  for (Function *Target : Targets)
    importTarget(*Target);
  for (CallInst *Fork : calls(Entry::ForkTeams))
    if (outlinedBy(*Fork))
      importTeams(*Fork);
  eraseDeadSources();
  importRegions();
  for (Function *Host : Hosts)
    tidy(*Host, FAM);
  importLoops();

  for (Function &F : M) {
    repairStrides(F);
    for (CallInst *Fork : callsTo(F, Entry::Fork))
      announce(*Fork);
  }
  for (Function *F : functions())
    if (usesOpenMP(*F))
      F->addFnAttr(ImportedAttribute);
}

PreservedAnalyses ImportOpenMPPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (!hasConstructs(M))
    return PreservedAnalyses::all();
  if (OnlyOnRequest && !Enabled) {
    auto IsRequested = [](Function &F) {
      return F.hasFnAttribute(RequestedAttribute);
    };
    if (none_of(M, IsRequested))
      return PreservedAnalyses::all();
    for (Function &F : M)
      if (!IsRequested(F) && usesOpenMP(F))
        F.addFnAttr(ImportedAttribute);
  }
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  keepValueNames(M);
  FAM.clear();
  Importer(M, FAM).run();
  return PreservedAnalyses::none();
}
