// Sends each launch to the device or to the host, and says why.

#include "runtime/Turn.h"
#include "runtime/plan/Policy.h"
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
  Turn Mine(*this);
  if (isOwner())
    endResidency();
  prepare(Use.Read & Present.pinned(), KFE_TOUCH_READ);
  prepare(Use.Written & Present.pinned(), KFE_TOUCH_WRITE);
  expectWrites(Use.Written);
}

/// For a host run that the user did not ask for.
void Runtime::reportHostRun(LoopRecord &Record, const std::string &Reason) {
  profile().countHostRun(Record, Reason);
  OffloadMode Mode = settings().Offload;
  // Under `require`, no thread may go on while another reports.
  if (Mode == OffloadMode::Off ||
      (Record.Warned.exchange(true) && Mode == OffloadMode::Auto))
    return;
  std::string Where = place(Record.File.c_str(), Record.Line);
  if (Mode == OffloadMode::Require)
    throw FatalError(Where +
                     ": KFE_OFFLOAD is 'require', but this loop cannot "
                     "run on the device: " +
                     Reason);
  if (!IsChild) {
    Turn Mine(*this);
    if (Reason == DeviceProblem)
      return warnOfDevice();
  }
  warn(Where + ": this loop runs on the host: " + Reason);
}

void Runtime::runOnHost(kfe_loop &Loop, kfe_host_cause Cause) {
  LoopRecord &Record = profile().recordOf(Loop);
  Self.SmallLaunches = 0;
  if (Cause == KFE_HOST_EMPTY)
    sync();
  else if (hasConcernsHere())
    prepareHostRun({{}, Range::everything()});

  if (Cause == KFE_HOST_EMPTY)
    profile().countHostRun(Record, "it has no iterations");
  else if (Cause == KFE_HOST_IF_FALSE)
    profile().countHostRun(Record, "its 'if' clause is false");
  else if (Cause == KFE_HOST_HANDED_OVER)
    profile().countHostRun(Record, Loop.refusal);
  else if (!Record.Warned || settings().profiles() ||
           settings().Offload == OffloadMode::Require)
    reportHostRun(Record, Cause == KFE_HOST_REFUSED && Loop.refusal
                              ? Loop.refusal
                              : "its counter wraps round or never reaches the "
                                "bound; use a wider type, or '<'");
}

bool Runtime::handOver(kfe_handover &Point, uint64_t Count) {
  // libomp's threads would not see what a data region keeps on the device.
  if (minimumWork(settings()) == 0 || IsChild || hasStays())
    return false;
  uint64_t DeviceRuns = 0;
  for (kfe_loop *Loop : std::span(Point.loops, Point.loop_count))
    DeviceRuns += profile().recordOf(*Loop).DeviceRuns;
  std::lock_guard Guard(HandoverLock);
  return isIdleRegion(Point, DeviceRuns, Count);
}

bool Runtime::prefersDevice(const kfe_loop &Loop,
                            const struct kfe_launch &Launch) {
  const Settings &S = settings();
  if (S.Offload == OffloadMode::Off)
    return false;
  if (isLargeEnough(Loop, Launch.work, S))
    return true;
  if (Self.SmallLaunches != 0) {
    --Self.SmallLaunches;
    return true;
  }
  if (IsChild || !HasCopies || !hasStays())
    return false;
  HostUse Use = useOf(Loop, Launch);
  Turn Mine(*this);
  return Session && !Session->Target.sharesMemory() &&
         Present.pinned().meets(Use.Read | Use.Written);
}

/// Returns why the device does not take the loop, or "" if it does.
std::string Runtime::tryLaunch(kfe_loop &Loop, const struct kfe_launch &Launch,
                               LoopRecord &Record) {
  if (Loop.program->refusal)
    return Loop.program->refusal;
  if (IsChild)
    return "OpenCL does not work in a forked child; run it in the parent, or "
           "after exec";
  Turn Mine(*this);
  if (IsExiting)
    return "the program is exiting, and the OpenCL driver may have shut down; "
           "run it before main returns";
  open();
  if (Owner && !isOwner())
    endResidency();
  if (!Session)
    return DeviceProblem;
  if (!Session->admit(Loop, Launch))
    return NoGain::Text;
  Owner = &Self;
  publishFlags();
  try {
    Offloader::Outcome Done = Session->launch(Loop, Launch, Record);
    Patience = reportsWorth(Done.ResidentBytes);
    if (isLargeEnough(Loop, Launch.work, settings()))
      Self.SmallLaunches = smallLaunchesWorth(Done.ResidentBytes);
    if (settings().Check) {
      RangeSet Staying = Done.Written & Present.pinned();
      RangeSet Away = Session->Data.sureResultsIn(Staying);
      prepare(Staying - Away, KFE_TOUCH_READ);
      Stale.spoil(Away);
      Stale.accept(Staying);
    }
    return "";
  } catch (const Refusal &Why) {
    return Why.what();
  } catch (const DeviceError &Error) {
    abandon(Error);
  } catch (const std::bad_alloc &) {
    abandon(DeviceError("the host is out of memory"));
  }
  return DeviceProblem;
}

/// The members are launched next if this fails, and report for themselves.
bool Runtime::launchFused(kfe_loop &Loop, const struct kfe_launch &Launch,
                          LoopRecord &Record) {
  // Sections are checked loop by loop.
  if ((settings().Check && Launch.section_count) ||
      !prefersDevice(Loop, Launch) || !tryLaunch(Loop, Launch, Record).empty())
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
    Turn Mine(*this);
    if (Session)
      Session->Built.forgetAddresses(*Loop.program);
  }
  if (ChildLacksData)
    throw FatalError(place(Loop.file, Loop.line) +
                     ": this process was forked while another thread was using "
                     "a data region, whose contents are on the parent's "
                     "device; fork outside data regions");

  if (settings().Check && hasStays()) {
    HostUse Use = useOf(Loop, Launch);
    Turn Mine(*this);
    Stale.verify(Use.Read | Use.Written, place(Loop.file, Loop.line),
                 "this loop would not see that on a device with its own "
                 "memory");
  }
  if (Loop.member_count)
    return launchFused(Loop, Launch, Record);

  std::string Reason;
  if (prefersDevice(Loop, Launch)) {
    Reason = tryLaunch(Loop, Launch, Record);
    if (Reason.empty()) {
      Record.DeviceRuns.fetch_add(1, std::memory_order_relaxed);
      return true;
    }
  }
  Self.SmallLaunches = 0;
  if (hasConcernsHere())
    prepareHostRun(useOf(Loop, Launch));
  if (Reason == NoGain::Text)
    profile().countHostRun(Record, Reason);
  else if (!Reason.empty() && isLargeEnough(Loop, Launch.work, settings()))
    reportHostRun(Record, Reason);
  else
    profile().countHostRun(Record, settings().Offload == OffloadMode::Off
                                       ? "KFE_OFFLOAD is 'off'"
                                       : "it is too small to gain");
  return false;
}
