// Runs a loop's inspector.

#ifndef KFE_RUNTIME_PLAN_INSPECTOR_H
#define KFE_RUNTIME_PLAN_INSPECTOR_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"
#include <map>
#include <optional>

namespace kfe::runtime {

/// Collects the ranges that one access touches through loaded pointers. A walk
/// down the columns of a table of rows meets the same pointers again and again,
/// so adjacent ranges are joined into one run for each pointer.
class SpanCollector {
public:
  void add(uint64_t Base, Range Touched);
  /// Moves the runs to the lists.
  void flush();
  void clear();

  std::vector<Range> Spans;
  /// The spans, each extended to include the pointer that it was reached from.
  std::vector<Range> Layout;

private:
  struct Run {
    uint64_t Base;
    Range Touched;
  };
  Run *guessRun(uint64_t Base);
  void keep(const Run &Ended);

  std::vector<Run> Runs;
  size_t Latest = 0;
};

} // namespace kfe::runtime

/// Collects what an inspector reports through kfe_span and kfe_seen.
struct kfe_spans {
  std::vector<kfe::runtime::SpanCollector> OfAccess;
  /// Whether an inner loop may be skipped because another iteration has run it.
  bool SkipsRepeats = true;

  bool hasSeen(std::span<const uint64_t> Key);

private:
  /// A direct-mapped cache of keys' hashes, which is emptied when it grows.
  std::vector<uint64_t> Seen;
  uint64_t Misses = 0;
};

namespace kfe::runtime {

struct Inspection {
  /// Per access. Spans are for the pool's accesses, and Bounds for the others.
  std::vector<kfe_range> Bounds;
  std::vector<RangeSet> Spans;
  /// All spans, each extended to include the pointer that it was reached from.
  RangeSet PoolLayout;

  /// What is known of the iterations' footprints, by footprintInputs().
  struct FootprintProof {
    std::optional<bool> AreSeparate;
    /// Whether those of the first iterations have been compared.
    bool HasSample = false;
  };
  mutable std::map<std::vector<uint64_t>, FootprintProof> Proofs;
};

/// What kfe_loop::inspect starts from. \p Windows has a range for each access,
/// or is empty if all that the inspector reads is current on the host.
std::vector<kfe_range> inspectorRanges(const kfe_loop &Loop,
                                       std::span<const Range> Windows = {});

/// Returns nothing if the inspector needs more than its \p Windows.
std::optional<Inspection> runInspector(const kfe_loop &Loop,
                                       const struct kfe_launch &Launch,
                                       std::span<const Range> Windows);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_INSPECTOR_H
