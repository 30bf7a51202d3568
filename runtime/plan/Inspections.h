// Runs loops' inspectors, and reuses the results while the indices stand.

#ifndef KFE_RUNTIME_PLAN_INSPECTIONS_H
#define KFE_RUNTIME_PLAN_INSPECTIONS_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"
#include <array>
#include <functional>
#include <list>
#include <memory>
#include <optional>

/// Collects what an inspector reports through kfe_span and kfe_seen.
struct kfe_spans {
  std::vector<std::vector<kfe::runtime::Range>> OfAccess;
  std::vector<kfe::runtime::Range> Layout;

  void add(uint64_t Access, uint64_t Base, kfe::runtime::Range Touched);
  bool hasSeen(std::span<const uint64_t> Key);

private:
  /// A direct-mapped cache, which is emptied when it grows.
  struct alignas(64) Line : std::array<uint64_t, KFE_KEY_WORDS> {};
  std::vector<Line> Keys;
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

/// Runs one launch's inspector, on memory that may be on the device.
struct InspectionHost {
  /// Makes some bytes current on the host. Says whether any of them was stale.
  std::function<bool(const RangeSet &)> Fetch;
  std::function<void(kfe_range *Bounds, kfe_spans &Spans)> Inspect;
};

using Fingerprint = std::array<uint64_t, 2>;

class Inspections {
public:
  std::shared_ptr<const Inspection> get(const kfe_loop &Loop,
                                        const struct kfe_launch &Launch,
                                        const InspectionHost &Host);

  /// Stops trusting the results that depend on \p Changed.
  void forget(const RangeSet &Changed);

private:
  struct Entry {
    std::vector<uint64_t> Inputs;
    std::shared_ptr<const Inspection> Result;
    /// The memory that the inspector read: what decided its other reads, and
    /// the rest.
    RangeSet Steering, Last;
    bool IsTrusted = false;
    uint64_t Runs = 0;
    /// Hashes of those two.
    std::optional<std::pair<Fingerprint, Fingerprint>> Contents;
  };

  static bool stillHolds(const Entry &E, const InspectionHost &Host);
  static void run(Entry &E, const kfe_loop &Loop,
                  const struct kfe_launch &Launch, const InspectionHost &Host);

  /// The most recently used first.
  std::list<Entry> Entries;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_INSPECTIONS_H
