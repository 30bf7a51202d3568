// What the user has asserted about one launch.

#ifndef KFE_RUNTIME_CHECK_ASSERTIONS_H
#define KFE_RUNTIME_CHECK_ASSERTIONS_H

#include "kfe/check.h"
#include "runtime/plan/Plan.h"
#include "runtime/support/WriteCoverage.h"

namespace kfe::runtime {

struct ArrayAssertions {
  /// The bytes that the loop may touch through this array.
  RangeSet Allowed;
  /// The sections of all its clauses, and those of its `out` clauses.
  RangeSet Stated, Out;
  /// The size of its widest aligned access.
  uint64_t Width = 1;
  bool HasClause = false;
  /// Whether the loop may write any of Allowed, through any array.
  bool IsWatched = false;
};

struct Assertions {
  Assertions(const Plan &P, const struct kfe_launch &Launch);

  /// Whether the accesses' formulas prove every assertion, so that no dry run
  /// is needed.
  bool areProven() const;

  /// Marks the bytes that the formulas show to be written. Returns false if the
  /// launch may write other tracked bytes too.
  bool markWrites(WriteCoverage &Coverage) const;

  /// A fused loop has none.
  std::span<const kfe_site> sites() const {
    if (!Loop.check)
      return {};
    return {Loop.check->sites, Loop.check->site_count};
  }

  const Plan &P;
  const kfe_loop &Loop;
  const struct kfe_launch &Launch;
  std::vector<ArrayAssertions> Arrays;
  /// What the launcher writes after the loop.
  RangeSet WrittenOnHost;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_ASSERTIONS_H
