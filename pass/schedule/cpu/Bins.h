// Sorts iterations into bins by their keys, and runs each bin as one vector.

#ifndef KFE_PASS_SCHEDULE_CPU_BINS_H
#define KFE_PASS_SCHEDULE_CPU_BINS_H

#include "pass/schedule/emit/TileCaller.h"
#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// The most members of a bin.
constexpr unsigned BinLanes = 8;

/// Runs the iterations [Begin, End). \p Binned has been through bin-by-key and
/// has BinLanes lanes. \p Single runs an iteration that is alone in its bin.
void runBins(KernelBuilder &B, const Body &Binned, llvm::Function &Single,
             llvm::Value *Begin, llvm::Value *End);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CPU_BINS_H
