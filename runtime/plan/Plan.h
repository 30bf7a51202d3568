// Works out what memory a launch touches, and whether it is safe to run.

#ifndef KFE_RUNTIME_PLAN_PLAN_H
#define KFE_RUNTIME_PLAN_PLAN_H

#include "runtime/plan/Access.h"
#include "runtime/plan/Inspections.h"
#include <functional>
#include <set>

namespace kfe::runtime {

/// A launch whose accesses are all bounded. Apart from the unproven ones, they
/// cause no dependence between iterations.
struct Plan {
  const kfe_loop &Loop;
  Slice Whole;
  std::vector<kfe_access> Accesses;
  std::shared_ptr<const Inspection> Inspected;
  /// Accesses through which iterations may conflict. Their formulas do not
  /// tell, and no directive asserts that they are independent.
  std::set<size_t> Unproven = {};
  /// Its reads of unknown extent are not among Accesses' bounds.
  bool ReadsAnywhere = false;

  /// The bytes of access \p K if it goes through the pool, or null.
  const RangeSet *spansOf(size_t K) const {
    return Inspected && (Loop.arrays[Accesses[K].array].flags & KFE_ARRAY_POOL)
               ? &Inspected->Spans[K]
               : nullptr;
  }
};

/// Calls \p Inspect only if the accesses' own bounds are not good enough. A
/// loose range, which may reach outside its object, is good enough up to a
/// length of \p LooseBytes. A device that \p FollowsPointers needs bounds only
/// to rule out hazards. Throws Refusal.
Plan makePlan(const kfe_loop &Loop, const struct kfe_launch &Launch,
              uint64_t LooseBytes,
              const std::function<std::shared_ptr<const Inspection>()> &Inspect,
              bool FollowsPointers = false);

/// For messages: how \p Loop's language makes an update atomic.
std::string atomicDirective(const kfe_loop &Loop);

/// Whether running the loop twice leaves the same memory as running it once.
bool isRepeatable(const Plan &P);

/// The condition of KFE_VARIANT_POINTWISE.
bool meetsOnlyPointwise(const Plan &P);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_PLAN_H
