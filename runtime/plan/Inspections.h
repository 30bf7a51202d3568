// Reuses the results of loops' inspectors while the indices are unchanged.

#ifndef KFE_RUNTIME_PLAN_INSPECTIONS_H
#define KFE_RUNTIME_PLAN_INSPECTIONS_H

#include "runtime/plan/Fingerprint.h"
#include "runtime/plan/Inspector.h"
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>

namespace kfe::runtime {

/// Runs one launch's inspector, on memory that may be on the device.
struct InspectionHost {
  /// Makes some bytes current on the host. Says whether any of them was stale.
  std::function<bool(const RangeSet &)> Fetch;
  /// The widest range around an address that is current, once it has fetched
  /// the results that lie there.
  std::function<Range(uint64_t)> WindowAt;
  std::function<std::optional<Inspection>(std::span<const Range> Windows)>
      Inspect;
  /// Whether it is to run again only once its inputs have changed.
  bool AlwaysHashes = false;
};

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
    /// The address inputs, which are the memory that the inspector read. Inner
    /// ones decide where it reads next. Leaf ones only go into its result.
    RangeSet InnerInputs, LeafInputs;
    bool IsTrusted = false;
    uint64_t Runs = 0;
    /// Hashes of those two.
    std::optional<std::pair<Fingerprint, Fingerprint>> Contents;
  };

  static bool stillHolds(const Entry &E, const RangeSet &Mapped,
                         const InspectionHost &Host);
  static void run(Entry &E, const kfe_loop &Loop,
                  const struct kfe_launch &Launch, const InspectionHost &Host);

  /// For each loop, the most recently used first.
  std::map<const kfe_loop *, std::list<Entry>> ByLoop;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_INSPECTIONS_H
