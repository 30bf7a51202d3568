// Sends each launch to the device or to the host. The thresholds that decide
// are in policy/.

#include "runtime/Locking.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/policy/OpenMP.h"
#include "runtime/policy/Residency.h"
#include "runtime/process/Libomp.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cassert>

using namespace kfe::runtime;

bool Runtime::handOver(kfe_handover &Point, uint64_t Count) {
  // libomp's threads would not see what a data region keeps on the device.
  if (offloadsAtAnyCost(settings()) || IsChild || hasPresentData())
    return false;
  uint64_t DeviceRuns = 0;
  for (kfe_loop *Loop : std::span(Point.loops, Point.loop_count))
    DeviceRuns += profile().recordOf(*Loop).DeviceRuns;
  std::lock_guard Guard(HandoverLock);
  return shouldHandOver(Point, DeviceRuns, Count);
}

bool Runtime::triesInTeam(uint64_t Work) {
  if (!libomp::isLoaded() || IsChild)
    return false;
  // Once kfe_min_work is set, small loops no longer get this far.
  std::call_once(FlagsPublished, [&] { ScopedLock Held(*this); });
  if (Work / KFE_THREADED_FACTOR < minimumWork(settings()))
    return false;
  if (offloadsAtAnyCost(settings()) || libomp::teamSize() == 1)
    return true;
  // The team's threads already have a CPU device's cores.
  std::call_once(DeviceKindKnown, [&] {
    ScopedLock Held(*this);
    if (!IsExiting)
      open();
    IsDiscrete = Session && !Session->Target.sharesMemory();
  });
  return IsDiscrete;
}

bool Runtime::prefersDevice(const kfe_loop &Loop,
                            const struct kfe_launch &Launch) {
  const Settings &S = settings();
  if (S.Offload == OffloadMode::Off)
    return false;
  if (isLargeEnough(Loop, Launch.work, S))
    return offloadsAtAnyCost(S) || !isSequential(Loop, Launch);
  if (ThisThread.SmallLaunchBudget != 0) {
    --ThisThread.SmallLaunchBudget;
    return true;
  }
  const bool FollowsMaps =
      (Loop.flags & KFE_LOOP_TARGET) && !Known.Mapped.empty();
  if (IsChild || !HasCopies || !(hasPresentData() || FollowsMaps))
    return false;
  HostUse Use = useOf(Loop, Launch);
  const RangeSet Used = Use.Read | Use.Written;
  ScopedLock Held(*this);
  return Session && !Session->Target.sharesMemory() &&
         (Present.ranges().meets(Used) ||
          (FollowsMaps && Known.Mapped.ranges().meets(Used)));
}

/// Returns nothing if the device has taken the loop, and otherwise the reason.
std::optional<Refusal> Runtime::tryLaunch(kfe_loop &Loop,
                                          const struct kfe_launch &Launch,
                                          LoopRecord &Record) {
  if (Loop.program->refusal)
    return Refusal(Loop.program->refusal);
  if (IsChild)
    return Refusal("OpenCL does not work in a forked child; run it in the "
                   "parent, or after exec");
  ScopedLock Held(*this);
  if (IsExiting)
    return Refusal("the program is exiting, and the OpenCL driver may have "
                   "shut down; run it before main returns");
  open();
  if (!Session)
    return Refusal(DeviceProblem);
  if (!Session->admit(Loop, Launch))
    return noGain();
  becomeOwner();
  publishFlags();
  dropExposedCopies(Loop, Launch);
  if (!Session)
    return Refusal(DeviceProblem);
  try {
    Offloader::Outcome Done = Session->launch(Loop, Launch, Record);
    noteResults(Loop, Done.Written);
    TouchBudget = touchBudget(Done.ResidentBytes);
    if (isLargeEnough(Loop, Launch.work, settings()))
      ThisThread.SmallLaunchBudget = smallLaunchBudget(Done.ResidentBytes);
    if (settings().Check) {
      RangeSet Resident = Done.Written & Present.ranges();
      RangeSet OnlyOnDevice = Session->Data.sureResultsIn(Resident);
      prepareForHost(Resident - OnlyOnDevice, KFE_TOUCH_READ);
      Stale.poison(OnlyOnDevice);
      Stale.accept(Resident);
    }
    return std::nullopt;
  } catch (const Refusal &Why) {
    return Why;
  } catch (const DeviceError &Error) {
    abandon(Error);
  } catch (const std::bad_alloc &) {
    abandon(DeviceError("the host is out of memory"));
  }
  return Refusal(DeviceProblem);
}

/// If this fails, generated code launches the member loops one by one, so there
/// is nothing to report here.
bool Runtime::launchFused(kfe_loop &Loop, const struct kfe_launch &Launch,
                          LoopRecord &Record) {
  // Sections are checked loop by loop.
  if ((settings().Check && Launch.section_count) ||
      !prefersDevice(Loop, Launch) || tryLaunch(Loop, Launch, Record))
    return false;
  for (kfe_loop *Member : std::span(Loop.members, Loop.member_count))
    profile().recordOf(*Member).DeviceRuns.fetch_add(1,
                                                     std::memory_order_relaxed);
  return true;
}

bool Runtime::launch(kfe_loop &Loop, const struct kfe_launch &Launch) {
  bool IsNew = !std::atomic_ref(Loop.runtime_state).load();
  LoopRecord &Record = profile().recordOf(Loop);
  if (IsNew && !IsChild) {
    checkDeviceSetting();
    ScopedLock Held(*this);
    if (Session)
      Session->Built.forgetAddresses(*Loop.program);
  }
  if (ChildLacksData)
    throw FatalError(place(Loop.file, Loop.line) +
                     ": this process was forked while another thread was using "
                     "a data region, whose contents are on the parent's "
                     "device; fork outside data regions");

  if (settings().Check && hasPresentData()) {
    HostUse Use = useOf(Loop, Launch);
    ScopedLock Held(*this);
    Stale.verify(Use.Read | Use.Written, place(Loop.file, Loop.line),
                 "this loop would not see that on a device with its own "
                 "memory");
  }
  if (Loop.member_count)
    return launchFused(Loop, Launch, Record);

  std::optional<Refusal> Why;
  if (prefersDevice(Loop, Launch)) {
    Why = tryLaunch(Loop, Launch, Record);
    if (!Why) {
      Record.DeviceRuns.fetch_add(1, std::memory_order_relaxed);
      return true;
    }
  }
  ThisThread.SmallLaunchBudget = 0;
  if (mayHaveDeviceData())
    prepareHostRun(useOf(Loop, Launch));
  if (Why && Why->IsQuiet)
    profile().countHostRun(Record, Why->what());
  else if (Why && isLargeEnough(Loop, Launch.work, settings()))
    reportHostRun(Record, Why->what());
  else
    profile().countHostRun(Record, settings().Offload == OffloadMode::Off
                                       ? "KFE_OFFLOAD is 'off'"
                                       : "it is too small to gain");
  return false;
}
