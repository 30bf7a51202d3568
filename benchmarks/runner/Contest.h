// Times the contestants of one benchmark against each other.

#ifndef KFE_BENCHMARKS_RUNNER_CONTEST_H
#define KFE_BENCHMARKS_RUNNER_CONTEST_H

#include "benchmarks/runner/Folder.h"
#include "benchmarks/runner/Results.h"
#include "benchmarks/runner/Workload.h"

#include <set>
#include <string>

namespace kfe::bench {

struct Rules {
  /// The contestants to run beside KFE; all, if empty.
  std::set<std::string> Against;
  /// Transformations and rules, for a build of KFE without each.
  std::set<std::string> Without;
  /// Roughly how long to time each contestant; at zero, results are only
  /// checked.
  double Seconds = 0.5;
  bool TimesPolicy = true;
  /// Keep the loops and their kernels, for the HTML page.
  bool KeepListings = false;

  bool wants(const std::string &Name) const {
    return Against.empty() || Against.contains(Name) || Name == KFEName;
  }
};

/// Compiles all that measure() would load.
void buildContestants(const Folder &Program, const Rules &How);

/// Measures \p Program at one size, in processes of its own. Whatever goes
/// wrong is recorded in the result.
Measurement measure(const Folder &Program, Size At, const Rules &How);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_CONTEST_H
