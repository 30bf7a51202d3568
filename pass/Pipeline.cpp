// Loops are extracted before LLVM unrolls, vectorises or merges them. Transfers
// are placed next, while each launch is still one call. Scheduling comes before
// the kernels' simplification, which would unroll the nests that it works on.
// Frees are watched last, so that LLVM can first remove the allocations that it
// would.

#include "pass/Pipeline.h"
#include "annotations/Annotations.h"
#include "pass/analyse/dependence/Printer.h"
#include "pass/builtins/DivertAllocator.h"
#include "pass/builtins/HideLibraryNames.h"
#include "pass/check/AddChecks.h"
#include "pass/embed/EmbedPass.h"
#include "pass/embed/PackPass.h"
#include "pass/extract/Extract.h"
#include "pass/import/auto/FindLoops.h"
#include "pass/import/openmp/OpenMP.h"
#include "pass/ir/Verifier.h"
#include "pass/link/Deferral.h"
#include "pass/schedule/SchedulePass.h"
#include "pass/schedule/StepPasses.h"
#include "pass/support/Debugging.h"
#include "pass/support/SaveTemps.h"
#include "pass/transfers/PlaceTransfers.h"
#include "pass/transfers/WatchFrees.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

#ifdef NDEBUG
constexpr bool HasAssertions = false;
#else
constexpr bool HasAssertions = true;
#endif

static cl::opt<bool> VerifiesEach(
    "kfe-verify-each", cl::Hidden, cl::init(HasAssertions),
    cl::desc("Verify the module and its kernel IR after each stage"));

namespace {
struct VerifyPass : Stage<VerifyPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    verifyAnnotations(M);
    verifyKernelIR(M);
    return PreservedAnalyses::all();
  }
};

/// Runs \p Pass only on well-formed kernel IR, which a user may have written.
template <typename Pass> struct Guarded : Stage<Guarded<Pass>> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM) {
    return verifyKernelIR(M) ? Pass().run(M, AM) : PreservedAnalyses::all();
  }
};

template <typename Pass> struct Verified : Stage<Verified<Pass>> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM) {
    PreservedAnalyses Preserved = Pass().run(M, AM);
    if (VerifiesEach && (verifyModule(M, &errs()) || !verifyKernelIR(M)))
      reportFatalInternalError(Pass::name() + " has left malformed IR");
    return Preserved;
  }
};

void saveModule(const Module &M, StringRef Suffix) {
  // A function that Clang made has no symbol table to keep its names distinct,
  // but its clone does.
  saveTemp(M, Suffix, [&](raw_ostream &Stream) {
    CloneModule(M)->print(Stream, nullptr);
  });
}

struct SaveHostPass : Stage<SaveHostPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    saveModule(M, ".host.ll");
    return PreservedAnalyses::all();
  }
};

/// The stages from annotated IR to host IR. Most modules need none of them.
struct OffloadPass : Stage<OffloadPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &AM) {
    bool IsAnnotated = hasAnnotations(M);
    // A second run must not save the first one's result as its input.
    if (IsAnnotated ||
        !(M.getFunction("kfe_run_on_host") || M.getFunction("kfe_launch")))
      saveModule(M, ".annotated.ll");
    if (!IsAnnotated || !verifyAnnotations(M))
      return PreservedAnalyses::all();
    ModulePassManager Stages;
    Stages.addPass(Verified<ExtractPass>());
    Stages.addPass(Verified<OpenMPFallbackPass>());
    Stages.addPass(Verified<PlaceTransfersPass>());
    Stages.addPass(Verified<AddChecksPass>());
    Stages.addPass(Verified<SchedulePass>());
    Stages.addPass(Verified<EmbedPass>());
    Stages.addPass(Verified<PackPass>());
    return Stages.run(M, AM);
  }
};

template <typename Pass> void add(ModulePassManager &Passes) {
  Passes.addPass(Pass());
}
} // namespace

void kfe::addEarlyStages(ModulePassManager &Passes, OptimizationLevel Level) {
  Passes.addPass(AnnotatePass());
  if (defersToLink()) {
    // These two decide what the linker exports, so they cannot wait for it.
    Passes.addPass(DivertAllocatorPass());
    Passes.addPass(HideLibraryNamesPass());
    return Passes.addPass(DeferPass(Level));
  }
  Passes.addPass(EndDeferralPass());
  Passes.addPass(ImportOpenMPPass(/*OnlyOnRequest=*/true));
  Passes.addPass(FindLoopsPass(/*OnlyOnRequest=*/true));
  Passes.addPass(OffloadPass());
  Passes.addPass(DivertAllocatorPass());
}

void kfe::addLateStages(ModulePassManager &Passes) {
  if (defersToLink())
    return Passes.addPass(RestoreDeferredPass());
  Passes.addPass(WatchFreesPass());
  Passes.addPass(HideLibraryNamesPass());
  Passes.addPass(SaveHostPass());
  Passes.addPass(PrintStatisticsPass());
}

static void addAllStages(ModulePassManager &Passes) {
  addEarlyStages(Passes, OptimizationLevel::O2);
  addLateStages(Passes);
}

bool kfe::addPassNamed(StringRef Name, ModulePassManager &Passes) {
  static constexpr std::pair<StringLiteral, void (*)(ModulePassManager &)>
      Named[] = {{"kfe", addAllStages},
                 {"kfe-annotate", add<AnnotatePass>},
                 {"kfe-import-openmp", add<ImportOpenMPPass>},
                 {"kfe-find-loops", add<FindLoopsPass>},
                 {"kfe-openmp-fallback", add<OpenMPFallbackPass>},
                 {"kfe-verify", add<VerifyPass>},
                 {"kfe-extract", add<ExtractPass>},
                 {"kfe-place-transfers", add<PlaceTransfersPass>},
                 {"kfe-add-checks", add<Guarded<AddChecksPass>>},
                 {"kfe-schedule", add<Guarded<SchedulePass>>},
                 {"kfe-embed", add<Guarded<EmbedPass>>},
                 {"kfe-pack", add<PackPass>},
                 {"kfe-divert-allocator", add<DivertAllocatorPass>},
                 {"kfe-watch-frees", add<WatchFreesPass>},
                 {"kfe-hide-namesakes", add<HideLibraryNamesPass>},
                 {"print<kfe-dependences>", add<DependencePrinterPass>},
                 {"print<kfe-statistics>", add<PrintStatisticsPass>}};
  for (auto [Known, Add] : Named)
    if (Name == Known) {
      Add(Passes);
      return true;
    }
  return schedule::addStepPassNamed(Name, Passes);
}
