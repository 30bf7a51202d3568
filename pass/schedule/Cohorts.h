// Lanes for iterations that are far apart, but run the same inner loops.

#ifndef KFE_PASS_SCHEDULE_COHORTS_H
#define KFE_PASS_SCHEDULE_COHORTS_H

#include "pass/schedule/Cost.h"
#include "pass/schedule/Tile.h"

namespace kfe::schedule {

struct CohortPlan {
  llvm::Function *Iteration;
  /// The values of Iteration that a cohort's members share.
  Values Key;
  /// Runs a cohort. Its extras are the list of members and the key's words.
  llvm::Function *Together;
  Cost Estimate;
};

/// A plan for \p F, which is in normal form, if it has one level and a key that
/// decides all its inner loops and is likely to repeat.
std::optional<CohortPlan> planCohorts(llvm::Function &F, Optimiser &Passes);

/// Runs the iterations [Begin, End) in cohorts. \p Single runs those that are
/// left alone.
void runCohorts(KernelBuilder &B, const CohortPlan &Plan,
                llvm::Function &Single, llvm::Value *Begin, llvm::Value *End);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_COHORTS_H
