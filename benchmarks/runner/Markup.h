// Pieces of HTML and SVG.

#ifndef KFE_BENCHMARKS_RUNNER_MARKUP_H
#define KFE_BENCHMARKS_RUNNER_MARKUP_H

#include "benchmarks/runner/Results.h"

#include <string>
#include <vector>

namespace kfe::bench {

/// Makes \p Text safe as an element's content or an attribute's value.
std::string escape(const std::string &Text);

/// An SVG chart of KFE's speed-up over each contestant, with its spread.
std::string drawSpeedUps(const std::vector<const Measurement *> &Programs,
                         int Width);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_MARKUP_H
