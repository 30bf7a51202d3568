// kfe-import-openmp. A parallel region is imported whole or not at all.

#include "annotations/ValueNames.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/openmp/OpenMP.h"
#include "pass/import/openmp/Region.h"
#include "pass/ir/Descriptors.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Scalar/InstSimplifyPass.h"
#include "llvm/Transforms/Scalar/SROA.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;

static cl::opt<bool> Enabled("kfe-openmp", cl::ValueDisallowed,
                             cl::desc("Also offload OpenMP worksharing loops"));

bool kfe::importsOpenMP() { return Enabled; }

/// Marks a function whose loops have been reported, for a second run to see.
static constexpr char ReportedAttribute[] = "kfe.openmp.reported";

namespace {

class Importer {
public:
  Importer(Module &M, FunctionAnalysisManager &FAM) : M(M), FAM(FAM) {}
  void run();

private:
  void forEachFork(Entry Kind, void (Importer::*Import)(CallInst &));
  void importTeams(CallInst &Fork);
  void importParallel(CallInst &Fork);
  void finish(Region &R);
  void eraseDeadSources();
  void report(CallInst &Init);

  Module &M;
  FunctionAnalysisManager &FAM;
  SmallSetVector<Function *, 8> Hosts, Imported;
  /// For the functions that are part of a region that stays with libomp.
  DenseMap<Function *, std::string> Refusals;
};

} // namespace

static SetVector<Function *> partsOf(Function &Outlined) {
  SetVector<Function *> Parts = reachableFrom(Outlined);
  Parts.insert(&Outlined);
  return Parts;
}

static SmallVector<CallInst *> worksharingLoops(Function &F) {
  SmallVector<CallInst *> Inits;
  for (Instruction &I : instructions(F))
    if (startsLoop(entryOf(I)) && !isDistribute(cast<CallInst>(I)))
      Inits.push_back(cast<CallInst>(&I));
  return Inits;
}

static bool hasWorksharingLoop(Function &Outlined) {
  return any_of(partsOf(Outlined),
                [](Function *F) { return !worksharingLoops(*F).empty(); });
}

void Importer::forEachFork(Entry Kind, void (Importer::*Import)(CallInst &)) {
  SmallVector<CallInst *> Forks;
  for (Function &F : M)
    if (!F.hasFnAttribute(FallbackAttribute) &&
        !F.hasFnAttribute(ReportedAttribute))
      append_range(Forks, callsTo(F, Kind));
  for (CallInst *Fork : Forks)
    if (Function *Outlined = outlinedBy(*Fork);
        Outlined && !Outlined->hasFnAttribute(FallbackAttribute) &&
        hasWorksharingLoop(*Outlined))
      (this->*Import)(*Fork);
}

void Importer::finish(Region &R) {
  Hosts.insert(R.Fork.getFunction());
  Imported.insert_range(R.Sources);
  R.replaceFork();
}

void Importer::importTeams(CallInst &Call) {
  using enum Entry;
  if (errorToBool(checkConstructs(*outlinedBy(Call),
                                  {Fork, Push, ThreadID, StaticInit,
                                   DispatchInit, DispatchNext, EndLoop, Barrier,
                                   OneThread, Reduce, EndBlock})))
    return;
  Region R(Call, FAM);
  eraseLifetimeStarts(*R.F);
  if (!worksharingLoops(*R.F).empty() || !canRunAsOneTeam(R))
    return;
  Function &Host = *Call.getFunction();
  SmallVector<CallInst *> Others = callsTo(Host, Fork);
  Value *Limit = threadLimitOf(R);
  runAsOneTeam(R);
  finish(R);
  for (CallInst *Inner : callsTo(Host, Fork))
    if (!is_contained(Others, Inner))
      limitThreads(*Inner, Limit);
}

static Error analyse(Region &R) {
  if (Error Failure = findLoops(R))
    return Failure;
  if (Error Failure = checkTeamIndependence(R))
    return Failure;
  if (Error Failure = checkThreadState(R))
    return Failure;
  return findPrivateMemory(R);
}

void Importer::importParallel(CallInst &Call) {
  using enum Entry;
  Function &Outlined = *outlinedBy(Call);
  auto Refuse = [&](Error Failure) {
    std::string Text = toString(std::move(Failure));
    for (Function *Part : partsOf(Outlined))
      Refusals[Part] = Text;
  };
  if (Error Failure = checkConstructs(
          Outlined, {ThreadID, StaticInit, DispatchInit, DispatchNext, EndLoop,
                     Barrier, OneThread, Reduce, EndBlock, TeamSize}))
    return Refuse(std::move(Failure));
  Region R(Call, FAM);
  if (Error Failure = analyse(R))
    return Refuse(std::move(Failure));

  SmallVector<MDNode *> Properties;
  for (WorksharingLoop &L : R.Loops)
    Properties.push_back(addFallback(R, L));
  addHandovers(R);
  annotateLoops(R, Properties);
  finish(R);
}

void Importer::eraseDeadSources() {
  auto Erase = [&](Function *F) {
    if (!F->hasLocalLinkage() || !F->use_empty())
      return false;
    Hosts.remove(F);
    Refusals.erase(F);
    FAM.clear(*F, F->getName());
    F->eraseFromParent();
    return true;
  };
  while (Imported.remove_if(Erase))
    ;
}

/// Warns now, and has the team's first thread tell libkfe of each run.
void Importer::report(CallInst &Init) {
  Function &F = *Init.getFunction();
  std::string Refusal = Refusals.lookup(&F);
  // What is left of an import is for a false `if`, or for other files.
  bool IsLeftOver = Refusal.empty() && Imported.contains(&F);
  if (IsLeftOver && F.hasLocalLinkage())
    return;
  if (Refusal.empty())
    Refusal = "no parallel region that KFE can take is around it; put the "
              "'parallel' directive in the same file, with no 'if' clause";
  Refusal += " [kfe-openmp]";
  if (!IsLeftOver)
    M.getContext().diagnose(
        DiagnosticInfoOptimizationFailure("kfe", "openmp", Init.getDebugLoc(),
                                          Init.getParent())
        << "kfe: this loop stays on the host, with libomp: " << Refusal);
  reportRuns(Init, *defineLoop(M, {identify(Init).Place, "openmp", Refusal}),
             IsLeftOver ? KFE_HOST_UNFORESEEN : KFE_HOST_REFUSED);
}

/// Clears away what stands between one loop and the next, which might be fused.
/// flang and MLIR pass a region its captures in a struct.
static void tidy(Function &Host, FunctionAnalysisManager &FAM) {
  eraseUnusedThreadIDs(Host);
  nameValuesAfterVariables(Host);
  runPasses(Host, FAM, SROAPass(SROAOptions::PreserveCFG), InstSimplifyPass());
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
  for (Function &F : M)
    repairHostRuns(F, FAM);
  forEachFork(Entry::ForkTeams, &Importer::importTeams);
  eraseDeadSources();
  forEachFork(Entry::Fork, &Importer::importParallel);
  eraseDeadSources();
  for (Function *Host : Hosts)
    tidy(*Host, FAM);

  for (Function &F : M) {
    for (CallInst *Fork : callsTo(F, Entry::Fork))
      announce(*Fork);
    if (F.hasFnAttribute(FallbackAttribute) ||
        F.hasFnAttribute(ReportedAttribute))
      continue;
    for (CallInst *Init : worksharingLoops(F)) {
      report(*Init);
      F.addFnAttr(ReportedAttribute);
    }
  }
}

PreservedAnalyses ImportOpenMPPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (none_of(M,
              [](Function &F) { return F.getName().starts_with("__kmpc_"); }))
    return PreservedAnalyses::all();
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  keepValueNames(M);
  FAM.clear();
  Importer(M, FAM).run();
  return PreservedAnalyses::none();
}
