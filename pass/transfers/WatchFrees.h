#ifndef KFE_PASS_TRANSFERS_WATCHFREES_H
#define KFE_PASS_TRANSFERS_WATCHFREES_H

#include "pass/support/Stage.h"

namespace kfe {

/// Makes freeing memory drop its copy on the device. It is for every module,
/// annotated or not, and comes last so that LLVM can still remove needless
/// allocations.
struct WatchFreesPass : Stage<WatchFreesPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_TRANSFERS_WATCHFREES_H
