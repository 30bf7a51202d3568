// How many operations a launch makes, which decides where it runs.

#ifndef KFE_PASS_ANALYSE_WORK_H
#define KFE_PASS_ANALYSE_WORK_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/ranges/Intervals.h"

namespace kfe {

/// Emits the estimate before the loop, as a double.
llvm::Value *estimateWork(const ParallelLoop &Parallel, IntervalBuilder &Math);

/// For comparisons, where no counts are at hand: the operations of \p F, if it
/// is called from within so many loops.
double roughWork(llvm::Function &F, unsigned OuterLoops = 0);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_WORK_H
