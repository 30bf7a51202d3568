// kfe-pack.

#ifndef KFE_PASS_EMBED_PACKPASS_H
#define KFE_PASS_EMBED_PACKPASS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Compresses the tables that describe loops and their kernels to libkfe.
struct PackPass : Stage<PackPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_EMBED_PACKPASS_H
