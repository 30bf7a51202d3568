// Puts the lanes across inner loops instead of across the parallel loop.

#ifndef KFE_PASS_SCHEDULE_INNERLANES_H
#define KFE_PASS_SCHEDULE_INNERLANES_H

#include "pass/schedule/Cost.h"
#include <optional>

namespace kfe::schedule {

struct InnerLanes {
  /// An iteration function in which those loops are vector code.
  llvm::Function *Iteration;
  Cost Estimate;
};

/// Returns nothing if no inner loop of \p F, which was prepared for disjoint
/// arrays, can run in lanes and gains by it.
std::optional<InnerLanes> vectoriseInnerLoops(llvm::Function &F,
                                              Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_INNERLANES_H
