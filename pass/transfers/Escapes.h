// Finds the arrays that code which KFE cannot see has no way to reach.

#ifndef KFE_PASS_TRANSFERS_ESCAPES_H
#define KFE_PASS_TRANSFERS_ESCAPES_H

#include "llvm/IR/PassManager.h"

namespace kfe::transfers {

/// Tells libkfe of each such heap block and static array that a launch may use.
/// Returns whether there are any.
bool hideArrays(llvm::Module &M, llvm::FunctionAnalysisManager &FAM);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_ESCAPES_H
