// What a run of kfe-bench found, and its JSON form.

#ifndef KFE_BENCHMARKS_RUNNER_RESULTS_H
#define KFE_BENCHMARKS_RUNNER_RESULTS_H

#include "kfe/bench.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kfe::bench {

/// The contestant that all others are compared with.
inline constexpr const char *KFEName = "kfe";

/// The size of a measurement that is only a test's verdict.
inline constexpr const char *TestSize = "test";

struct Machine {
  std::string Device, Driver;
  /// Per second; zero if not measured.
  double ReadBytes = 0, TriadBytes = 0, Flops = 0;
};

/// One contestant's figures.
struct Entry {
  std::string Name;
  bool ByKFE = false; ///< A build of the program with kfe-cc.
  std::string Error;  ///< What was wrong with its results, if anything.
  std::vector<double> Seconds; ///< In rising order.
  double CompileSeconds = 0, FirstCallSeconds = 0;
  uint64_t BytesCopied = 0; ///< Per call, with separate device memory.
  unsigned Lines = 0;

  double quantile(double Share) const;
  double median() const { return quantile(0.5); }
  /// Half the interquartile range, as a share of the median.
  double spread() const;
};

/// An annotated loop and the OpenCL C made of it.
struct Listing {
  std::string Place, Loop, Kernel;
};

/// The seconds that so many calls of KFE's build take in a new process.
struct PolicyRuns {
  uint64_t Calls = 0; ///< Zero if they were not timed.
  double Off = 0, Prefer = 0;
  /// Under `auto`: with empty caches, and after earlier runs.
  double First = 0, Warm = 0;
};

/// One program at one size.
struct Measurement {
  std::string Group, Program, Size;
  int N = 0; ///< Zero if the program has no such size.
  std::string Error;
  Work Needs;
  uint64_t ArrayBytes = 0, PeakBytes = 0, KernelLaunches = 0;
  std::vector<Entry> Entries;
  std::vector<Listing> Listings;
  PolicyRuns Policy;

  bool failed() const;
  /// The contestant \p Name, if it was timed and its results were right.
  const Entry *timed(const std::string &Name) const;
  /// How many times as fast as \p Name KFE is.
  std::optional<double> speedUp(const std::string &Name) const;
  /// KFE's share of the speed that bandwidth and arithmetic allow.
  std::optional<double> shareOfLimit(const Machine &Limits) const;
};

struct Report {
  Machine Host;
  std::vector<Measurement> Measurements;
};

std::string toJSON(const Report &Results);
Report parseReport(const std::string &JSON);

/// The parts of a KFE_PROFILE file that kfe-bench uses.
struct Profile {
  uint64_t BytesCopied, KernelLaunches;
};

Profile parseProfile(const std::string &JSON);

} // namespace kfe::bench

#endif // KFE_BENCHMARKS_RUNNER_RESULTS_H
