// The entry point of KFE.so.

#include "annotations/ClangLoader.h"
#include "pass/Pipeline.h"
#include "pass/analyse/loop/Contraction.h"
#include "pass/link/Deferral.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace kfe;

static void registerCallbacks(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        return addPassNamed(Name, Passes);
      });
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel Level) {
        addEarlyStages(Passes, Level);
      });
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(ResumePass(Builder));
      });
  Builder.registerVectorizerStartEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(ReopenReductionsPass());
      });
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        addLateStages(Passes);
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  loadClangPlugin();
  return {LLVM_PLUGIN_API_VERSION, "KFE", KFE_VERSION, registerCallbacks};
}
