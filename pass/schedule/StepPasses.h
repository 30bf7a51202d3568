// Lets `opt` run one transformation, or print one of the scheduler's analyses.

#ifndef KFE_PASS_SCHEDULE_STEPPASSES_H
#define KFE_PASS_SCHEDULE_STEPPASSES_H

#include "llvm/IR/PassManager.h"

namespace kfe::schedule {

/// Adds a pass such as `kfe-vectorise<lanes=8>` or `print<kfe-cost>`. Returns
/// false for other names.
bool addStepPassNamed(llvm::StringRef Name, llvm::ModulePassManager &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_STEPPASSES_H
