// How many operations a launch makes, which decides where it runs.

#ifndef KFE_PASS_ANALYSE_WORK_H
#define KFE_PASS_ANALYSE_WORK_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/ranges/Intervals.h"

namespace kfe {

/// Emits the estimate before the loop, as a double.
llvm::Value *estimateWork(const ParallelLoop &Parallel, IntervalBuilder &Math);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_WORK_H
