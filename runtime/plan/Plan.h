// Works out what memory a launch touches, and whether it is safe to run.

#ifndef KFE_RUNTIME_PLAN_PLAN_H
#define KFE_RUNTIME_PLAN_PLAN_H

#include "runtime/plan/Access.h"
#include "runtime/plan/Inspections.h"
#include <functional>
#include <set>

namespace kfe::runtime {

/// A launch whose accesses are all bounded and, but for the unproven ones,
/// overlap in no harmful way.
struct Plan {
  const kfe_loop &Loop;
  Slice Whole;
  std::vector<kfe_access> Accesses;
  std::shared_ptr<const Inspection> Inspected;
  /// Accesses through which iterations may conflict, with nobody's word that
  /// they do not. Their formulas do not tell.
  std::set<size_t> Unproven = {};

  /// The bytes of access \p K if it goes through the pool, or null.
  const RangeSet *spansOf(size_t K) const {
    return Inspected && (Loop.arrays[Accesses[K].array].flags & KFE_ARRAY_POOL)
               ? &Inspected->Spans[K]
               : nullptr;
  }
};

/// Calls \p Inspect only if the accesses' own bounds will not do. A range that
/// may reach outside its object does, if it is at most \p LooseBytes long.
/// Throws Refusal.
Plan makePlan(
    const kfe_loop &Loop, const struct kfe_launch &Launch, uint64_t LooseBytes,
    const std::function<std::shared_ptr<const Inspection>()> &Inspect);

/// Whether running the loop twice leaves the same memory as running it once.
bool isRepeatable(const Plan &P);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_PLAN_H
