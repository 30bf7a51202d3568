#ifndef KFE_BENCHMARKS_RUNNER_LIMITS_H
#define KFE_BENCHMARKS_RUNNER_LIMITS_H

#include "benchmarks/runner/Results.h"

namespace kfe::bench {

/// Names the device and, if asked, measures its bandwidth and FMA peak.
Machine surveyMachine(bool MeasureLimits);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_LIMITS_H
