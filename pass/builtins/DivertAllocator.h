// kfe-divert-allocator.

#ifndef KFE_PASS_BUILTINS_DIVERTALLOCATOR_H
#define KFE_PASS_BUILTINS_DIVERTALLOCATOR_H

#include "pass/support/Stage.h"

namespace kfe {

/// Keeps a program's own `operator new` and `malloc` from serving libkfe and
/// the driver.
struct DivertAllocatorPass : Stage<DivertAllocatorPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_BUILTINS_DIVERTALLOCATOR_H
