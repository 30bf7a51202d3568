// kfe-embed.

#ifndef KFE_PASS_EMBED_EMBEDPASS_H
#define KFE_PASS_EMBED_EMBEDPASS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Moves the kernels out, optimises them, and embeds them as OpenCL C.
struct EmbedPass : Stage<EmbedPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_EMBED_EMBEDPASS_H
