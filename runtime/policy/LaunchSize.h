// Whether a launch is large enough to be worth weighing at all. Work is the
// compiler's estimate of a launch's scalar operations.

#ifndef KFE_RUNTIME_POLICY_LAUNCHSIZE_H
#define KFE_RUNTIME_POLICY_LAUNCHSIZE_H

#include "kfe/abi.h"
#include "runtime/support/Settings.h"

namespace kfe::runtime {

/// A launch that is waited for costs about as long as the host takes for this
/// many operations.
constexpr uint64_t BreakEvenWork = 1 << 17;

/// A launch that does not fit the device is cut into about this many pieces at
/// most. Beyond that, copying what they share would outweigh any gain.
constexpr uint64_t MaxPieces = 1 << 16;

/// The work from which a launch may go to the device.
inline uint64_t minimumWork(const Settings &S) {
  if (S.Offload == OffloadMode::Off)
    return UINT64_MAX;
  return S.Offload == OffloadMode::Auto && !S.Check ? BreakEvenWork : 0;
}

/// Whether the settings send every launch to the device that can run there.
inline bool offloadsAtAnyCost(const Settings &S) { return minimumWork(S) == 0; }

/// An OpenMP loop needs more work, since its host run has threads.
inline bool isLargeEnough(const kfe_loop &Loop, uint64_t Work,
                          const Settings &S) {
  return Work / (Loop.flags & KFE_LOOP_THREADED ? KFE_THREADED_FACTOR : 1) >=
         minimumWork(S);
}

/// The value of kfe_min_work while nothing is on the device. Generated code
/// runs a smaller launch on the host without calling libkfe, so a profile or a
/// check needs zero.
inline uint64_t inlineThreshold(const Settings &S) {
  return S.profiles() || S.Check ? 0 : minimumWork(S);
}

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_LAUNCHSIZE_H
