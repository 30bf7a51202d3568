// Loops are extracted before LLVM unrolls, vectorises or merges them. Transfers
// are placed next, while each launch is still one call. Scheduling comes before
// the kernels' own O3, which would unroll the nests that it works on. Frees are
// watched last, so that LLVM can first remove the allocations that it would.

#include "pass/Pipeline.h"
#include "annotations/Annotations.h"
#include "pass/Passes.h"
#include "pass/SaveTemps.h"
#include "pass/check/AddChecks.h"
#include "pass/openmp/OpenMP.h"
#include "pass/transfers/WatchFrees.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace kfe;

namespace {
struct VerifyPass : Stage<VerifyPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    verifyAnnotations(M);
    return PreservedAnalyses::all();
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
    Stages.addPass(ExtractPass());
    Stages.addPass(OpenMPFallbackPass());
    Stages.addPass(PlaceTransfersPass());
    Stages.addPass(AddChecksPass());
    Stages.addPass(SchedulePass());
    Stages.addPass(EmbedPass());
    return Stages.run(M, AM);
  }
};

template <typename Pass> void add(ModulePassManager &Passes) {
  Passes.addPass(Pass());
}
} // namespace

void kfe::addEarlyStages(ModulePassManager &Passes) {
  Passes.addPass(AnnotatePass());
  if (importsOpenMP())
    Passes.addPass(ImportOpenMPPass());
  Passes.addPass(OffloadPass());
  Passes.addPass(DivertAllocatorPass());
}

void kfe::addLateStages(ModulePassManager &Passes) {
  Passes.addPass(WatchFreesPass());
  Passes.addPass(HideNamesakesPass());
  Passes.addPass(SaveHostPass());
}

static void addAllStages(ModulePassManager &Passes) {
  addEarlyStages(Passes);
  addLateStages(Passes);
}

bool kfe::addPassNamed(StringRef Name, ModulePassManager &Passes) {
  static constexpr std::pair<StringLiteral, void (*)(ModulePassManager &)>
      Named[] = {{"kfe", addAllStages},
                 {"kfe-annotate", add<AnnotatePass>},
                 {"kfe-import-openmp", add<ImportOpenMPPass>},
                 {"kfe-openmp-fallback", add<OpenMPFallbackPass>},
                 {"kfe-verify", add<VerifyPass>},
                 {"kfe-extract", add<ExtractPass>},
                 {"kfe-place-transfers", add<PlaceTransfersPass>},
                 {"kfe-add-checks", add<AddChecksPass>},
                 {"kfe-schedule", add<SchedulePass>},
                 {"kfe-embed", add<EmbedPass>},
                 {"kfe-divert-allocator", add<DivertAllocatorPass>},
                 {"kfe-watch-frees", add<WatchFreesPass>},
                 {"kfe-hide-namesakes", add<HideNamesakesPass>}};
  for (auto [Known, Add] : Named)
    if (Name == Known) {
      Add(Passes);
      return true;
    }
  return false;
}
