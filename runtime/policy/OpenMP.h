// When an imported OpenMP loop or region is better left to libomp.
// CostAccount.h has the part that depends on a loop's history.

#ifndef KFE_RUNTIME_POLICY_OPENMP_H
#define KFE_RUNTIME_POLICY_OPENMP_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"
#include <algorithm>
#include <span>

namespace kfe::runtime {

/// Whether a kernel on the host's own \p Cores can be as fast as libomp's
/// threads. It cannot if:
/// - the compiler expects that it may lose;
/// - it needs an inspector, and has no better code to repay that with;
/// - it has so few tiles that cores would idle;
/// - it follows loaded pointers, each of which it has to look up.
inline bool canBeatThreads(const kfe_loop &Loop,
                           const struct kfe_launch &Launch, uint64_t Cores) {
  constexpr double FewestTilesPerCore = 4;
  const kfe_variant &Best = Loop.program->variants[0];
  double Tiles = 1;
  for (uint64_t Level = 0; Level < Loop.levels; ++Level)
    Tiles *= divideUp(Launch.counts[Level],
                      std::max<uint64_t>(Best.kernels->tile[Level], 1));
  return !(Best.flags & KFE_VARIANT_MAY_LOSE) &&
         (!Loop.inspect || (Best.flags & KFE_VARIANT_FASTER)) &&
         Tiles >= FewestTilesPerCore * Cores &&
         std::ranges::none_of(
             std::span(Loop.arrays, Loop.array_count),
             [](const kfe_array &A) { return A.flags & KFE_ARRAY_POOL; });
}

/// Whether it is a `target` region with one thread, which is no work for a
/// device.
inline bool isSequential(const kfe_loop &Loop,
                         const struct kfe_launch &Launch) {
  return (Loop.flags & KFE_LOOP_THREADED) &&
         std::all_of(Launch.counts, Launch.counts + Loop.levels,
                     [](uint64_t Count) { return Count == 1; });
}

/// Counts a visit to \p Point, and returns whether libomp should run the rest
/// of the region. Its loops have had \p DeviceRuns so far, and the next one has
/// \p Count iterations.
///
/// On the host each imported loop starts a team of its own, which costs more
/// than the region's barrier did. So a region that does not use the device is
/// handed over. It tries again now and then, or once a loop has doubled in
/// length.
inline bool shouldHandOver(kfe_handover &Point, uint64_t DeviceRuns,
                           uint64_t Count) {
  constexpr uint64_t MaxIdleVisits = 32, RetryPeriod = 128;
  if (DeviceRuns != Point.device_runs || Count / 2 > Point.largest_count) {
    Point.device_runs = DeviceRuns;
    Point.largest_count = std::max(Point.largest_count, Count);
    Point.idle_visits = 0;
  }
  ++Point.idle_visits;
  return Point.idle_visits > MaxIdleVisits &&
         Point.idle_visits % RetryPeriod != 0;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_OPENMP_H
