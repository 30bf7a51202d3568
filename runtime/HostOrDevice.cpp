// Sends each launch to the device or to the host. Under `auto`, Weighing.cpp
// decides.

#include "runtime/Locking.h"
#include "runtime/policy/Residency.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cassert>

using namespace kfe::runtime;

/// Why the loop cannot use a device, whatever the launch; or null.
const char *Runtime::obstacleFor(const kfe_loop &Loop) const {
  if (Loop.program->refusal)
    return Loop.program->refusal;
  if (IsChild)
    return "OpenCL does not work in a forked child; run it in the parent, or "
           "after exec";
  if (IsExiting)
    return "the program is exiting, and the OpenCL driver may have shut down; "
           "run it before main returns";
  return nullptr;
}

/// Throws Refusal, also if the device fails, and NotBuilt.
Offloader::Outcome Runtime::runOnDevice(kfe_loop &Loop,
                                        const struct kfe_launch &Launch,
                                        const Offloader::Terms &Given) {
  assert(ThisThread.HoldsLock);
  open();
  if (Session) {
    becomeOwner();
    publishFlags();
    dropExposedCopies(Loop, Launch);
  }
  if (!Session)
    throw Refusal(DeviceProblem);
  try {
    Offloader::Outcome Done =
        Session->launch(Loop, Launch, Given, profile().recordOf(Loop));
    noteResults(Loop, Done.Written);
    TouchBudget = touchBudget(Done.Copied.bytes());
    DownloadBudget = TouchBudget / TouchesPerDownload;
    if (settings().Check) {
      RangeSet Resident = Done.Written & Present.ranges();
      RangeSet OnlyOnDevice = Session->Data.sureResultsIn(Resident);
      prepareForHost(Resident - OnlyOnDevice, KFE_TOUCH_READ);
      Stale.poison(OnlyOnDevice);
      Stale.accept(Resident);
    }
    return Done;
  } catch (const DeviceError &Error) {
    abandon(Error);
  } catch (const std::bad_alloc &) {
    abandon(DeviceError("the host is out of memory"));
  }
  throw Refusal(DeviceProblem);
}

Runtime::Placement Runtime::choose(kfe_loop &Loop,
                                   const struct kfe_launch &Launch) try {
  if (settings().Offload == OffloadMode::Off)
    return {.Reason = settings().profiles() ? "KFE_OFFLOAD is 'off'" : ""};
  if (ThisThread.WantsHost && Loop.flags & KFE_LOOP_TARGET)
    return {.Reason = "the program has set its device type to the host"};
  if (!offloadsAtAnyCost(settings()))
    return weigh(Loop, Launch);
  // A fused loop's sections are checked loop by loop.
  if (Loop.member_count && settings().Check && Launch.section_count)
    return {};
  if (const char *Obstacle = obstacleFor(Loop))
    throw Refusal(Obstacle);
  ScopedLock Held(*this);
  runOnDevice(Loop, Launch, {});
  return {.Where = OnDevice};
} catch (const Refusal &Why) {
  return {.Reason = Why.what(), .Warns = !Why.IsQuiet};
}

bool Runtime::launch(kfe_loop &Loop, const struct kfe_launch &Launch) {
  bool IsNew = !std::atomic_ref(Loop.runtime_state).load();
  LoopRecord &Record = profile().recordOf(Loop);
  if (IsNew && !IsChild) {
    if (const uint64_t Count = Loop.program->variant_count)
      NeedsSeen |= Loop.program->variants[Count - 1].flags;
    checkDeviceSetting();
    ScopedLock Held(*this);
    Policy.forget(Loop);
    if (Session)
      Session->Built.forgetAddresses(*Loop.program);
  }
  const auto Where = [&] { return place(Loop.file, Loop.line); };
  if (ChildLacksData)
    throw FatalError(Where() +
                     ": this process was forked while another thread was using "
                     "a data region, whose contents are on the parent's "
                     "device; fork outside data regions");

  if (settings().Check && hasPresentData()) {
    HostUse Use = useOf(Loop, Launch);
    ScopedLock Held(*this);
    Stale.verify(Use.Read | Use.Written, Where(),
                 "this loop would not see that on a device with its own "
                 "memory");
  }

  const Placement Placed = choose(Loop, Launch);
  if (Placed.Where == OnDevice) {
    for (LoopRecord *Each : recordsOf(Loop))
      Each->DeviceRuns.fetch_add(1, std::memory_order_relaxed);
    return true;
  }
  // Generated code goes on to a fused loop's members, which report themselves.
  if (Loop.member_count && !Placed.Timed.For)
    return false;
  if (mayHaveDeviceData())
    prepareHostRun(useOf(Loop, Launch));
  if (Placed.Warns && !(Loop.flags & KFE_LOOP_TENTATIVE))
    reportHostRun(Record, Placed.Reason);
  else if (!Loop.member_count)
    profile().countHostRun(Record, Placed.Reason);
  if (Placed.Timed.For)
    startHostRun(Placed.Timed);
  return false;
}
