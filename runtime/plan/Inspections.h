// Runs loops' inspectors, and reuses the results while the indices stand.

#ifndef KFE_RUNTIME_PLAN_INSPECTIONS_H
#define KFE_RUNTIME_PLAN_INSPECTIONS_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"
#include <list>
#include <memory>

/// Collects what an inspector reports through kfe_span.
struct kfe_spans {
  std::vector<std::vector<kfe::runtime::Range>> OfAccess;
  std::vector<kfe::runtime::Range> Layout;

  void add(uint64_t Access, uint64_t Base, kfe::runtime::Range Touched);
};

namespace kfe::runtime {

struct Inspection {
  /// Per access. Spans are for the pool's accesses, and Bounds for the others.
  std::vector<kfe_range> Bounds;
  std::vector<RangeSet> Spans;
  /// The spans, stretched to the pointers that they were reached from.
  RangeSet PoolLayout;
  /// The memory that the inspector read.
  RangeSet Steering;
};

/// The memory that the inspector is about to read; everything, if not known.
RangeSet steeringOf(const kfe_loop &Loop, const struct kfe_launch &Launch);

class Inspections {
public:
  /// An earlier result for the same loop and inputs, or null.
  std::shared_ptr<const Inspection> find(const kfe_loop &Loop,
                                         const struct kfe_launch &Launch);

  /// The steering memory must be current on the host.
  std::shared_ptr<const Inspection> run(const kfe_loop &Loop,
                                        const struct kfe_launch &Launch);

  /// Drops the results that depend on \p Changed.
  void forget(const RangeSet &Changed);

private:
  struct Entry {
    std::vector<uint64_t> Inputs;
    std::shared_ptr<const Inspection> Result;
  };
  /// The most recently used first.
  std::list<Entry> Entries;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_INSPECTIONS_H
