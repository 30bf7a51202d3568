// Proves iterations independent where no directive asserts it, as in an OpenMP
// loop.

#ifndef KFE_RUNTIME_CHECK_INDEPENDENCE_H
#define KFE_RUNTIME_CHECK_INDEPENDENCE_H

#include "runtime/check/Check.h"

namespace kfe::runtime {

/// Throws Refusal unless the plan's unproven accesses are free of conflicts. It
/// tries the cheaper proof first: the inspector's footprints, then a dry run.
/// Without \p AtAnyCost a proof must cost less than the device gains, which a
/// dry run never does.
void proveIndependence(const Plan &P, const struct kfe_launch &Launch,
                       bool AtAnyCost, const Fetcher &Fetch);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_INDEPENDENCE_H
