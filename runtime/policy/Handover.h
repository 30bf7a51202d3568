// When an imported OpenMP region is better left to libomp.

#ifndef KFE_RUNTIME_POLICY_HANDOVER_H
#define KFE_RUNTIME_POLICY_HANDOVER_H

#include "kfe/abi.h"
#include <algorithm>

namespace kfe::runtime {

/// Counts a visit to \p Point, and returns whether libomp should run the rest
/// of the region. Its loops have had \p LargeLaunches so far, and the next one
/// has
/// \p Count iterations.
///
/// On the host each imported loop starts a team of its own, which costs more
/// than the region's barrier did. So a region with only short loops is
/// handed over. It tries again now and then, or once a loop has doubled in
/// length.
inline bool shouldHandOver(kfe_handover &Point, uint64_t LargeLaunches,
                           uint64_t Count) {
  constexpr uint64_t MaxIdleVisits = 32, RetryPeriod = 128;
  if (LargeLaunches != Point.large_launches ||
      Count / 2 > Point.largest_count) {
    Point.large_launches = LargeLaunches;
    Point.largest_count = std::max(Point.largest_count, Count);
    Point.idle_visits = 0;
  }
  ++Point.idle_visits;
  return Point.idle_visits > MaxIdleVisits &&
         Point.idle_visits % RetryPeriod != 0;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_HANDOVER_H
