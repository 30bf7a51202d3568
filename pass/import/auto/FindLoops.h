// Marks the loops that have no directive, but may turn out to be parallel.

#ifndef KFE_PASS_IMPORT_AUTO_FINDLOOPS_H
#define KFE_PASS_IMPORT_AUTO_FINDLOOPS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Under -kfe-auto, marks the functions of \p M for a search, which may be made
/// in another process. Returns whether it has.
bool requestSearch(llvm::Module &M);

struct FindLoopsPass : Stage<FindLoopsPass> {
  explicit FindLoopsPass(bool OnlyOnRequest = false)
      : OnlyOnRequest(OnlyOnRequest) {}
  /// Whether it takes -kfe-auto, now or when a function was compiled.
  bool OnlyOnRequest;
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_IMPORT_AUTO_FINDLOOPS_H
