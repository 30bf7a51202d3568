// The two shapes of kernel, and the variants that each makes of a loop.

#ifndef KFE_PASS_SCHEDULE_SHAPES_H
#define KFE_PASS_SCHEDULE_SHAPES_H

#include "pass/ir/KernelRecord.h"
#include "pass/ir/Optimiser.h"

namespace kfe::schedule {

// Each builds a variant from the name, number and flags in \p Record, and
// returns a few words on what it did. A plain variant runs the iteration
// function as it is, and suits every launch. A tuned one adds its conditions to
// the flags, and is not built if it would gain nothing.

std::string buildPlainCPUVariant(llvm::Function &Iteration,
                                 const KernelRecord &Record);
std::optional<std::string> buildTunedCPUVariant(llvm::Function &Iteration,
                                                KernelRecord Record,
                                                Optimiser &Passes);

std::string buildPlainGPUVariant(llvm::Function &Iteration,
                                 const KernelRecord &Record, Optimiser &Passes);
std::optional<std::string> buildTunedGPUVariant(llvm::Function &Iteration,
                                                KernelRecord Record,
                                                Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_SHAPES_H
