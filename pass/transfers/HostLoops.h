// Brings host code into a form in which its loops' ranges can be seen.

#ifndef KFE_PASS_TRANSFERS_HOSTLOOPS_H
#define KFE_PASS_TRANSFERS_HOSTLOOPS_H

#include "llvm/IR/PassManager.h"

namespace kfe::transfers {

/// Calls are about to go after the allocas, and must not come between them.
void gatherAllocas(llvm::Function &F);

/// Also gives each loop a preheader. Callees that \p MayLaunch stay calls.
void prepareLoops(llvm::Function &F, llvm::FunctionAnalysisManager &FAM,
                  llvm::function_ref<bool(const llvm::Function &)> MayLaunch);

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_HOSTLOOPS_H
