// kfe-hide-namesakes.

#ifndef KFE_PASS_BUILTINS_HIDELIBRARYNAMES_H
#define KFE_PASS_BUILTINS_HIDELIBRARYNAMES_H

#include "pass/support/Stage.h"

namespace kfe {

/// Keeps a program's own `write`, and the like, from the libraries that it
/// loads.
struct HideLibraryNamesPass : Stage<HideLibraryNamesPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_BUILTINS_HIDELIBRARYNAMES_H
