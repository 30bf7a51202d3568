// Runs whole programs whose output is known, to qualify a device.

#ifndef KFE_BENCHMARKS_RUNNER_TESTS_H
#define KFE_BENCHMARKS_RUNNER_TESTS_H

#include "benchmarks/runner/Results.h"
#include "benchmarks/runner/System.h"

namespace kfe::bench {

/// Runs each program NAME in \p Folder under KFE_OFFLOAD=require. It must print
/// what NAME.expected holds.
std::vector<Measurement> runTests(const Path &Folder, const Path &Scratch);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_TESTS_H
