// Sends each launch to the device or to the host, and says why.

#include "runtime/Locking.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/policy/OpenMP.h"
#include "runtime/policy/Residency.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

Runtime::HostUse Runtime::useOf(const kfe_loop &Loop,
                                const struct kfe_launch &Launch) {
  HostUse Use;
  for (const kfe_access &A : std::span(Launch.accesses, Loop.access_count))
    (writes(A) ? Use.Written : Use.Read) |=
        has(A, KFE_ACCESS_BOUNDED) ? boundsOf(A) : Range::everything();
  return Use;
}

void Runtime::prepareHostRun(const HostUse &Use) {
  ScopedLock Held(*this);
  if (isOwner())
    endResidency();
  prepareForHost(Use.Read & Present.ranges(), KFE_TOUCH_READ);
  prepareForHost(Use.Written & Present.ranges(), KFE_TOUCH_WRITE);
  expectWrites(Use.Written);
}

/// For a host run that the user did not ask for.
void Runtime::reportHostRun(LoopRecord &Record, const std::string &Reason) {
  profile().countHostRun(Record, Reason);
  OffloadMode Mode = settings().Offload;
  // Under `require` every thread throws, so that none runs the loop while the
  // first is still printing the error.
  if (Mode == OffloadMode::Off ||
      (Record.Warned.exchange(true) && Mode != OffloadMode::Require))
    return;
  std::string Where = place(Record.File.c_str(), Record.Line);
  if (Mode == OffloadMode::Require)
    throw FatalError(Where +
                     ": KFE_OFFLOAD is 'require', but this loop cannot "
                     "run on the device: " +
                     Reason);
  if (!IsChild) {
    ScopedLock Held(*this);
    if (Reason == DeviceProblem)
      return warnOfDevice();
  }
  warn(Where + ": this loop runs on the host: " + Reason);
}

static const char *reasonFor(kfe_host_cause Cause, const kfe_loop &Loop) {
  switch (Cause) {
  case KFE_HOST_EMPTY:
    return "it has no iterations";
  case KFE_HOST_IF_FALSE:
    return "its 'if' clause is false";
  case KFE_HOST_UNCOUNTED:
    return "its counter wraps round or never reaches the bound; use a wider "
           "type, or '<'";
  case KFE_HOST_ROUNDING:
    return "the program has changed the rounding mode or enabled "
           "floating-point traps, which a device cannot follow; restore the "
           "defaults around the loop";
  case KFE_HOST_IN_ORDER:
    return "its team or its schedule runs its iterations in an order that its "
           "private variables or atomics could show; use several threads and "
           "no chunk size, or declare the variables in its body";
  default:
    return Loop.refusal;
  }
}

static bool isWorthReporting(kfe_host_cause Cause) {
  // The compiler has given its own warning.
  if (Cause == KFE_HOST_REFUSED)
    return settings().Offload == OffloadMode::Require;
  return Cause != KFE_HOST_EMPTY && Cause != KFE_HOST_IF_FALSE &&
         Cause != KFE_HOST_HANDED_OVER;
}

void Runtime::runOnHost(kfe_loop &Loop, kfe_host_cause Cause) {
  LoopRecord &Record = profile().recordOf(Loop);
  ThisThread.SmallLaunchBudget = 0;
  if (Cause == KFE_HOST_EMPTY)
    sync();
  else if (mayHaveDeviceData())
    prepareHostRun({{}, Range::everything()});

  const char *Reason = reasonFor(Cause, Loop);
  if (isWorthReporting(Cause) && (!Record.Warned || settings().profiles() ||
                                  settings().Offload == OffloadMode::Require))
    reportHostRun(Record, Reason);
  else
    profile().countHostRun(Record, Reason);
}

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

bool Runtime::prefersDevice(const kfe_loop &Loop,
                            const struct kfe_launch &Launch) {
  const Settings &S = settings();
  if (S.Offload == OffloadMode::Off)
    return false;
  if (isLargeEnough(Loop, Launch.work, S))
    return true;
  if (ThisThread.SmallLaunchBudget != 0) {
    --ThisThread.SmallLaunchBudget;
    return true;
  }
  if (IsChild || !HasCopies || !hasPresentData())
    return false;
  HostUse Use = useOf(Loop, Launch);
  ScopedLock Held(*this);
  return Session && !Session->Target.sharesMemory() &&
         Present.ranges().meets(Use.Read | Use.Written);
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
  if (Owner && !isOwner())
    endResidency();
  if (!Session)
    return Refusal(DeviceProblem);
  if (!Session->admit(Loop, Launch))
    return noGain();
  Owner = &ThisThread;
  publishFlags();
  try {
    Offloader::Outcome Done = Session->launch(Loop, Launch, Record);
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
