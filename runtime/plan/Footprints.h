// Proves iterations independent where formulas cannot, as for `y[index[i]]`.

#ifndef KFE_RUNTIME_PLAN_FOOTPRINTS_H
#define KFE_RUNTIME_PLAN_FOOTPRINTS_H

#include "runtime/plan/Plan.h"

namespace kfe::runtime {

/// Runs the inspector on each of the first \p Count iterations alone. Returns
/// whether, in the plan's unproven accesses, none writes within the bounds of
/// what another touches. The plan must have been inspected, and have one level.
bool haveSeparateFootprints(const Plan &P, const struct kfe_launch &Launch,
                            uint64_t Count);

/// What that result depends on, besides the plan's inspection.
std::vector<uint64_t> footprintInputs(const Plan &P);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_FOOTPRINTS_H
