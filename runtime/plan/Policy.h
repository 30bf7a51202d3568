// Whether a launch is worth the device. Pure, so that a program decides the
// same way on every run.

#ifndef KFE_RUNTIME_PLAN_POLICY_H
#define KFE_RUNTIME_PLAN_POLICY_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"
#include "runtime/support/Settings.h"
#include <algorithm>
#include <span>

namespace kfe::runtime {

/// A launch that is waited for costs about as long as the host takes for this
/// many operations.
constexpr uint64_t BreakEvenWork = 1 << 17;

/// The work from which a launch goes to the device.
inline uint64_t minimumWork(const Settings &S) {
  if (S.Offload == OffloadMode::Off)
    return UINT64_MAX;
  return S.Offload == OffloadMode::Auto && !S.Check ? BreakEvenWork : 0;
}

inline bool isLargeEnough(const kfe_loop &Loop, uint64_t Work,
                          const Settings &S) {
  return Work / (Loop.flags & KFE_LOOP_THREADED ? KFE_THREADED_FACTOR : 1) >=
         minimumWork(S);
}

/// The work below which libkfe need not hear of a launch, if nothing is on the
/// device.
inline uint64_t unreportedWork(const Settings &S) {
  return S.profiles() || S.Check ? 0 : minimumWork(S);
}

/// Whether a kernel on the host's own \p Cores can be as fast as libomp's
/// threads. One that follows loaded pointers has to look each of them up,
/// one with few tiles leaves cores idle, and one that is no better than the
/// host's code cannot repay an inspector.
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

/// Counts a visit to \p Point, and returns whether the region has done without
/// the device for long enough to go back to libomp. Its loops have had
/// \p DeviceRuns so far, and the next one has \p Count iterations.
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

/// A small launch is cheaper than fetching \p ResidentBytes for a host run, but
/// a long series of them is not. Returns how many are.
inline uint64_t smallLaunchBudget(uint64_t ResidentBytes) {
  return ResidentBytes / (16 << 10);
}

/// How many host accesses after a launch are cheaper to hear of, one by one,
/// than it is to fetch everything. One that needs a download counts as many.
inline uint64_t touchBudget(uint64_t ResidentBytes) {
  return (1 << 14) + ResidentBytes / 256;
}
constexpr uint64_t TouchesPerDownload = 128;

/// Whether launches with \p Work in all are worth a look at the footprint of
/// each of their \p Iterations.
inline bool repaysFootprints(uint64_t Work, uint64_t Iterations) {
  constexpr uint64_t WorkPerIteration = 512;
  return Work / WorkPerIteration >= Iterations;
}

/// How long a range that may reach outside its object can be, before inspecting
/// it is cheaper than taking it whole.
inline uint64_t looseRangeLimit(uint64_t Work, bool SharesMemory) {
  uint64_t Free = SharesMemory ? 64 << 20 : 16 << 10;
  return Work > Free / 8 ? Work * (Work >> 60 ? 1 : 8) : Free;
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_POLICY_H
