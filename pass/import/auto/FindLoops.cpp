// kfe-find-loops. It proves nothing: extraction tries the loops that it marks,
// outermost first.

#include "pass/import/auto/FindLoops.h"
#include "annotations/ValueNames.h"
#include "pass/analyse/loop/Names.h"
#include "pass/import/auto/Screen.h"
#include "pass/import/openmp/ThreadCode.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Mem2Reg.h"

using namespace llvm;
using namespace kfe;

static cl::opt<bool>
    Enabled("kfe-auto", cl::ValueDisallowed,
            cl::desc("Also offload loops that have no directive"));

static constexpr char RequestedAttribute[] = "kfe.auto.requested";
/// A second run must not take the launchers and host loops of the first.
static constexpr char SearchedMetadata[] = "kfe.searched";

static void requestAll(Module &M) {
  for (Function &F : M)
    if (!F.isDeclarationForLinker())
      F.addFnAttr(RequestedAttribute);
}

bool kfe::requestSearch(Module &M) {
  if (!Enabled || M.getNamedMetadata(SearchedMetadata))
    return false;
  requestAll(M);
  return true;
}

static bool isRequested(const Function &F) {
  return F.hasFnAttribute(RequestedAttribute);
}

static bool isInStandardLibrary(const Function &F) {
  StringRef Name = F.getName();
  return Name.consume_front("_Z") &&
         (Name.ltrim("NK").starts_with("St") ||
          Name.ltrim("NK").starts_with("9__gnu_cxx"));
}

/// Whether \p F runs where libkfe must not be entered, or on OpenMP's threads.
static bool isOffLimits(Function &F, FunctionAnalysisManager &FAM) {
  LibFunc Replaced;
  return mayHandleSignals(F) ||
         FAM.getResult<TargetLibraryAnalysis>(F).getLibFunc(F, Replaced) ||
         openmp::isOutlined(F) || openmp::isTargetRegion(F) ||
         F.hasFnAttribute(openmp::FallbackAttribute) ||
         F.getName().starts_with(".omp") ||
         any_of(instructions(F), [](Instruction &I) {
           return openmp::startsLoop(openmp::entryOf(I));
         });
}

/// Those that are off limits, and all that they or a parallel loop call.
static SetVector<Function *> findExcluded(Module &M,
                                          FunctionAnalysisManager &FAM) {
  SetVector<Function *> Excluded;
  auto AddCallees = [&](BasicBlock &Block) {
    for (Instruction &I : Block)
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Excluded.insert(Call->getCalledFunction());
  };
  for (Function &F : M)
    if (!F.empty() && isOffLimits(F, FAM))
      Excluded.insert(&F);
    else if (hasParallelLoop(F))
      for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
        if (isParallel(*L))
          for_each(make_pointee_range(L->blocks()), AddCallees);
  for (size_t Next = 0; Next < Excluded.size(); ++Next)
    for_each(*Excluded[Next], AddCallees);
  return Excluded;
}

/// The library's loops over its containers are many, and gain nothing. Those
/// that run the program's code, as std::transform does, are the program's.
static bool isLibrarysOwn(const Loop &L) {
  return isInStandardLibrary(*L.getHeader()->getParent()) &&
         none_of(instructionsIn(L), [](Instruction *I) {
           auto *Call = dyn_cast<CallBase>(I);
           Function *Callee = Call ? Call->getCalledFunction() : nullptr;
           return Callee && !Callee->empty() && !isInStandardLibrary(*Callee);
         });
}

static bool isInParallelLoop(const Loop *L) {
  return L && (isParallel(*L) || isInParallelLoop(L->getParentLoop()));
}

/// Returns whether to go on with \p L, and says why not.
static bool passes(const Loop &L, Error Outcome) {
  const bool Passes = !Outcome;
  handleAllErrors(std::move(Outcome), [&](Refusal &Why) {
    Why.adviseDirective(*L.getHeader()->getParent());
    L.getHeader()->getContext().diagnose(
        OptimizationRemarkMissed("kfe", Why.identifier(), L.getStartLoc(),
                                 L.getHeader())
        << "this loop keeps its order: " << Why.message());
  });
  return Passes;
}

static SmallVector<Loop *> findCandidates(Function &F, ContentScreen &Contents,
                                          FunctionAnalysisManager &FAM) {
  SmallVector<Loop *> Loops(
      FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder());
  erase_if(Loops, [&](Loop *L) {
    return isInParallelLoop(L) || isLibrarysOwn(*L) ||
           !passes(*L, Contents.check(*L));
  });
  if (Loops.empty())
    return Loops;
  // Counters show only in registers. This keeps the loops as they are.
  nameValuesAfterVariables(F);
  FAM.invalidate(F, PromotePass().run(F, FAM));
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  erase_if(Loops, [&](Loop *L) {
    return !passes(*L, checkCounters(*L, SE, Contents));
  });
  return Loops;
}

PreservedAnalyses FindLoopsPass::run(Module &M, ModuleAnalysisManager &AM) {
  if (OnlyOnRequest)
    requestSearch(M);
  else
    requestAll(M);
  if (none_of(M, isRequested))
    return PreservedAnalyses::all();
  M.getOrInsertNamedMetadata(SearchedMetadata);
  keepValueNames(M);
  auto &FAM = AM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  FAM.clear();

  const SetVector<Function *> Excluded = findExcluded(M, FAM);
  ContentScreen Contents(FAM);
  SmallVector<Loop *> Candidates;
  for (Function &F : make_filter_range(M, isRequested)) {
    F.removeFnAttr(RequestedAttribute);
    if (!F.empty() && !Excluded.contains(&F))
      append_range(Candidates, findCandidates(F, Contents, FAM));
  }
  // Until now, a parallel loop was one that the user had asked for.
  for (Loop *L : Candidates) {
    LoopAnnotation Found = readAnnotation(*L);
    Found.IsAutomatic = true;
    writeAnnotation(*L, Found);
  }
  return PreservedAnalyses::none();
}
