// kfe-extract.

#ifndef KFE_PASS_EXTRACT_EXTRACT_H
#define KFE_PASS_EXTRACT_EXTRACT_H

#include "pass/support/Stage.h"

namespace kfe {

/// Gives each parallel loop an iteration function and a launcher.
struct ExtractPass : Stage<ExtractPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_EXTRACT_EXTRACT_H
