// A released LLVM has neither -debug-only nor -stats. -kfe-debug and -kfe-stats
// take their place in a KFE that is built with assertions.

#ifndef KFE_PASS_SUPPORT_DEBUGGING_H
#define KFE_PASS_SUPPORT_DEBUGGING_H

#include "pass/support/Stage.h"

namespace kfe {

/// Prints the statistics so far, under -kfe-stats.
struct PrintStatisticsPass : Stage<PrintStatisticsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_SUPPORT_DEBUGGING_H
