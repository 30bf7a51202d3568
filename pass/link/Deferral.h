// With -kfe-defer a file is only annotated. Everything else, LLVM's own
// pipeline included, waits until the program's files are one module, in which a
// loop sees all that it calls.

#ifndef KFE_PASS_LINK_DEFERRAL_H
#define KFE_PASS_LINK_DEFERRAL_H

#include "pass/support/Stage.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"

namespace kfe {

/// Whether -kfe-defer was given.
bool defersToLink();

/// Notes in the module what was asked for, and takes its contents away.
struct DeferPass : Stage<DeferPass> {
  explicit DeferPass(llvm::OptimizationLevel Level) : Level(Level) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  llvm::OptimizationLevel Level;
};

/// After LLVM's pipeline, puts back what DeferPass has taken.
struct RestoreDeferredPass : Stage<RestoreDeferredPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

/// In the linker, runs the pipeline that deferred files have missed.
struct ResumePass : Stage<ResumePass> {
  explicit ResumePass(llvm::PassBuilder &Builder) : Builder(Builder) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
  llvm::PassBuilder &Builder;
};

/// Removes what makes a link without KFE fail.
struct EndDeferralPass : Stage<EndDeferralPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_LINK_DEFERRAL_H
