// What the user has asserted about one launch.

#ifndef KFE_RUNTIME_CHECK_CLAIMS_H
#define KFE_RUNTIME_CHECK_CLAIMS_H

#include "kfe/check.h"
#include "runtime/plan/Plan.h"
#include "runtime/support/Holes.h"

namespace kfe::runtime {

struct ArrayClaims {
  /// The bytes that the loop may touch through this array.
  RangeSet Allowed;
  /// What its clauses state, and what they promise to write.
  RangeSet Stated, Out;
  /// The size of its widest aligned access.
  uint64_t Width = 1;
  bool HasClause = false;
  /// Whether the loop may write any of Allowed, through any array.
  bool IsWatched = false;
};

struct Claims {
  Claims(const Plan &P, const struct kfe_launch &Launch);

  /// Whether the accesses' formulas show that all of it is true.
  bool areProven() const;

  /// Fills in what the formulas show to be written. Returns whether that is all
  /// that the launch can fill.
  bool fill(Holes &Promised) const;

  /// A fused loop has none.
  std::span<const kfe_site> sites() const {
    if (!Loop.check)
      return {};
    return {Loop.check->sites, Loop.check->site_count};
  }

  const Plan &P;
  const kfe_loop &Loop;
  const struct kfe_launch &Launch;
  std::vector<ArrayClaims> Arrays;
  /// What the launcher writes after the loop.
  RangeSet WrittenOnHost;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_CLAIMS_H
