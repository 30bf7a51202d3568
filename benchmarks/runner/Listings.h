// Line-by-line views of source text.

#ifndef KFE_BENCHMARKS_RUNNER_LISTINGS_H
#define KFE_BENCHMARKS_RUNNER_LISTINGS_H

#include "benchmarks/runner/Results.h"

#include <string>
#include <vector>

namespace kfe::bench {

bool hasOpenMPPragma(const std::string &Source);

/// Blanks KFE's pragmas. A `collapse` clause moves to the OpenMP pragma on the
/// next line, so that both forms of the program assert the same.
std::string withoutKFEPragmas(const std::string &Source);

/// Counts lines that are not blank, comments or OpenMP pragmas.
unsigned countCodeLines(const std::string &Source);

/// Splits KFE's OpenCL C by the source places in its comments, and finds the
/// loop at each.
std::vector<Listing> pairLoopsWithKernels(const std::string &Kernels);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_LISTINGS_H
