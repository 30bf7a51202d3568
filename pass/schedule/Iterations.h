// What the scheduler's passes do before and after they work on a module.

#ifndef KFE_PASS_SCHEDULE_ITERATIONS_H
#define KFE_PASS_SCHEDULE_ITERATIONS_H

#include "llvm/IR/PassManager.h"

namespace kfe::schedule {

/// Calls \p Visit on each iteration function that \p M has now, after dropping
/// what is true of the host's memory but not of the device's.
void forEachIteration(llvm::Module &M,
                      llvm::function_ref<void(llvm::Function &)> Visit);

/// Erases the iteration functions other than \p Kept, with those that were
/// derived from them and whatever only they use.
void eraseIterations(llvm::Module &M, llvm::ModuleAnalysisManager &AM,
                     llvm::ArrayRef<llvm::Function *> Kept = {});

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ITERATIONS_H
