// A report as one self-contained page.

#ifndef KFE_BENCHMARKS_RUNNER_HTML_H
#define KFE_BENCHMARKS_RUNNER_HTML_H

#include "benchmarks/runner/Results.h"

#include <string>

namespace kfe::bench {

std::string toHTML(const Report &Results);

/// The speed-up chart of the report's first group.
std::string toSVG(const Report &Results);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_HTML_H
