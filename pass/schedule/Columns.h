// Interchange and fusion of the loops over a row's columns.

#ifndef KFE_PASS_SCHEDULE_COLUMNS_H
#define KFE_PASS_SCHEDULE_COLUMNS_H

#include "pass/schedule/Levels.h"

namespace kfe::schedule {

/// Makes one new level of all the loops in which \p F writes, if a contraction
/// results. \p F must be prepared for disjoint arrays.
std::optional<DeeperNest> promoteColumnLoops(llvm::Function &F,
                                             Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_COLUMNS_H
