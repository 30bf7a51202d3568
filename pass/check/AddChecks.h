// The compiler's half of KFE_CHECK=1.

#ifndef KFE_PASS_CHECK_ADDCHECKS_H
#define KFE_PASS_CHECK_ADDCHECKS_H

#include "pass/support/Stage.h"

namespace kfe {

/// Gives each loop a host copy of its iteration function that asks libkfe
/// before every access to an array. Only KFE_CHECK=1 ever calls it.
struct AddChecksPass : Stage<AddChecksPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &AM);
};

} // namespace kfe

#endif // KFE_PASS_CHECK_ADDCHECKS_H
