// KFE_CHECK=1: tests the user's assertions about a launch on its real data.

#ifndef KFE_RUNTIME_CHECK_CHECK_H
#define KFE_RUNTIME_CHECK_CHECK_H

#include "runtime/plan/Plan.h"
#include "runtime/support/Holes.h"
#include <functional>

namespace kfe::runtime {

/// Makes host memory current.
using Fetcher = std::function<void(const RangeSet &)>;

/// Throws FatalError if one is false. Fills in what the launch writes of \p
/// Promised. \p HasCopies says that fetching may copy.
void checkLaunch(const Plan &P, const struct kfe_launch &Launch,
                 Holes &Promised, bool HasCopies, const Fetcher &Fetch);

/// Rehearses the launch, and throws Refusal unless its iterations are
/// independent on the present data.
void proveByRehearsal(const Plan &P, const struct kfe_launch &Launch,
                      const Fetcher &Fetch);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_CHECK_H
