// kfe-bench's command line.

#ifndef KFE_BENCHMARKS_RUNNER_OPTIONS_H
#define KFE_BENCHMARKS_RUNNER_OPTIONS_H

#include "benchmarks/runner/Contest.h"

#include <cmath>
#include <functional>
#include <string>
#include <vector>

namespace kfe::bench {

struct Output {
  Path Location;
  std::string (*Render)(const Report &);
};

struct Options {
  std::vector<Path> Roots;
  std::function<bool(const std::string &)> Selects = [](auto &) {
    return true;
  };
  std::vector<Size> SizesToRun = {UsualSize, OddSize, TenfoldSize};
  Rules How;
  std::vector<Output> Outputs;
  Path Earlier; ///< A JSON report to present, instead of running.
  Workshop Shop;
  /// A folder of programs, each with the output that it must print.
  Path Tests;
  /// The seconds after which no more benchmarks begin.
  double Deadline = INFINITY;
  bool ListOnly = false, BuildOnly = false;
};

/// Exits after --help and --version, and throws on a bad option.
Options parseOptions(int Count, char **Arguments);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_OPTIONS_H
