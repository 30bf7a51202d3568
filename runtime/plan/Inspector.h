// Runs a loop's inspector.

#ifndef KFE_RUNTIME_PLAN_INSPECTOR_H
#define KFE_RUNTIME_PLAN_INSPECTOR_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"

/// Collects what an inspector reports through kfe_span and kfe_seen.
struct kfe_spans {
  explicit kfe_spans(uint64_t Accesses) : OfAccess(Accesses), Runs(Accesses) {}

  /// These lack each access's latest run, until it is ended.
  std::vector<std::vector<kfe::runtime::Range>> OfAccess;
  std::vector<kfe::runtime::Range> Layout;

  void add(uint64_t Access, uint64_t Base, kfe::runtime::Range Touched);
  void endRun(uint64_t Access);
  bool hasSeen(std::span<const uint64_t> Key);

private:
  /// Inspectors report a row element by element, so most reports extend a run.
  struct Run {
    uint64_t Base = 0;
    kfe::runtime::Range Touched;
  };
  std::vector<Run> Runs;
  /// A direct-mapped cache of keys' hashes, which is emptied when it grows.
  std::vector<uint64_t> Seen;
  uint64_t Misses = 0;
};

namespace kfe::runtime {

struct Inspection {
  /// Per access. Spans are for the pool's accesses, and Bounds for the others.
  std::vector<kfe_range> Bounds;
  std::vector<RangeSet> Spans;
  /// The spans, stretched to the pointers that they were reached from.
  RangeSet PoolLayout;
};

/// The memory that it reads must be current on the host.
Inspection runInspector(const kfe_loop &Loop, const struct kfe_launch &Launch);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_INSPECTOR_H
