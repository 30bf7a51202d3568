// Decides whether the loops of an OpenMP region are offered to libkfe at all.
// No answer depends on a clock: a team's threads must agree, and a loop's side
// may decide its bits.

#include "runtime/Locking.h"
#include "runtime/policy/Handover.h"
#include "runtime/process/Libomp.h"

using namespace kfe::runtime;

/// Beside a loop with this much work, it costs a team little to meet, and the
/// program to open the device.
constexpr uint64_t MeetingWork = 32 * BreakEvenWork;

bool Runtime::handOver(kfe_handover &Point, uint64_t Count) {
  // libomp's threads would not see what a data region keeps on the device.
  if (offloadsAtAnyCost(settings()) || IsChild || hasPresentData())
    return false;
  uint64_t LargeLaunches = 0;
  for (kfe_loop *Loop : std::span(Point.loops, Point.loop_count))
    LargeLaunches += profile().recordOf(*Loop).LargeLaunches;
  std::lock_guard Guard(HandoverLock);
  return shouldHandOver(Point, LargeLaunches, Count);
}

bool Runtime::triesInTeam(uint64_t Work, bool CanBeWhole) {
  if (!libomp::isLoaded() || IsChild)
    return false;
  // Once kfe_min_work is set, small loops no longer get this far.
  std::call_once(FlagsPublished, [&] { ScopedLock Held(*this); });
  if (Work / KFE_THREADED_FACTOR < minimumWork(settings()))
    return false;
  if (offloadsAtAnyCost(settings()) || libomp::teamSize() == 1)
    return true;
  if (CanBeWhole || Work < MeetingWork)
    return Work >= MeetingWork;
  // Threads that launch a share each would take turns on a CPU device.
  std::call_once(DeviceKindKnown, [&] {
    ScopedLock Held(*this);
    if (!IsExiting)
      open();
    IsDiscrete = Session && !Session->Target.sharesMemory();
  });
  return IsDiscrete;
}
