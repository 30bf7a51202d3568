// KFE_CHECK=1: tests the user's assertions about a launch on its real data.

#ifndef KFE_RUNTIME_CHECK_CHECK_H
#define KFE_RUNTIME_CHECK_CHECK_H

#include "runtime/plan/Plan.h"
#include "runtime/support/WriteCoverage.h"
#include <functional>

namespace kfe::runtime {

/// Makes host memory current.
using Fetcher = std::function<void(const RangeSet &)>;

/// Throws FatalError if an assertion is false. Marks what the launch writes in
/// \p Coverage. With \p HasCopies, fetching costs a transfer, so it fetches as
/// little as it can.
void checkLaunch(const Plan &P, const struct kfe_launch &Launch,
                 WriteCoverage &Coverage, bool HasCopies, const Fetcher &Fetch);

/// Makes a dry run of the launch, and throws Refusal unless its iterations are
/// independent on the current data. Returns the memory that the proof rests on,
/// or nothing if it rests on all values.
std::optional<RangeSet> proveByDryRun(const Plan &P,
                                      const struct kfe_launch &Launch,
                                      bool HasCopies, const Fetcher &Fetch);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_CHECK_H
