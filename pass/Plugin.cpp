// The entry point of KFE.so.

#include "pass/Passes.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;

static bool parsePass(StringRef /*Name*/, ModulePassManager & /*Passes*/,
                      ArrayRef<PassBuilder::PipelineElement>) {
  return false;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "KFE", KFE_VERSION,
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parsePass);
          }};
}
