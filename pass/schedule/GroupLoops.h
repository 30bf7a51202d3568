// Shares inner loops among the work-items of a group.

#ifndef KFE_PASS_SCHEDULE_GROUPLOOPS_H
#define KFE_PASS_SCHEDULE_GROUPLOOPS_H

#include "pass/ir/Optimiser.h"

namespace kfe::schedule {

/// The most work-items that may share an iteration, all along dimension 0.
constexpr unsigned MaxSharingItems = 128;

/// Returns an iteration function that all items of a work-group call together,
/// with the same indices and state. Returns null unless that would bring the
/// memory cost of \p F, which was prepared for disjoint arrays, well below
/// \p CostAcross.
llvm::Function *shareInnerLoops(llvm::Function &F, double CostAcross,
                                Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_GROUPLOOPS_H
