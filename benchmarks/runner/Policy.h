// Times the default policy, and first runs, against forcing either side.

#ifndef KFE_BENCHMARKS_RUNNER_POLICY_H
#define KFE_BENCHMARKS_RUNNER_POLICY_H

#include "benchmarks/runner/Results.h"
#include "benchmarks/runner/Workload.h"

namespace kfe::bench {

/// Each run has as many calls as the host makes in \p Seconds. Throws if a
/// result is wrong.
PolicyRuns timePolicy(const Folder &Program, Size At, double Seconds);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_POLICY_H
