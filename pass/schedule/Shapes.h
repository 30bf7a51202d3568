// The two shapes of kernel, and the variants that each makes of a loop.

#ifndef KFE_PASS_SCHEDULE_SHAPES_H
#define KFE_PASS_SCHEDULE_SHAPES_H

#include "pass/schedule/KernelRecord.h"

namespace kfe {

/// Each builds one variant from \p Record's name, number and flags. The plain
/// ones run the iteration function as it is, and suit every launch.
void buildPlainCPUVariant(llvm::Function &Iteration, KernelRecord Record);
void buildPlainGPUVariant(llvm::Function &Iteration, KernelRecord Record);

} // namespace kfe

#endif // KFE_PASS_SCHEDULE_SHAPES_H
