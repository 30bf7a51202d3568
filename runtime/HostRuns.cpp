// Prepares memory for a loop that runs on the host, and tells the user why it
// does.

#include "runtime/Locking.h"
#include "runtime/process/Libomp.h"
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
  if (isTracked())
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
  case KFE_HOST_THREADS_DIFFER:
    return "it is collapsed, and its threads come to it with different values; "
           "remove 'collapse', or give them the same";
  case KFE_HOST_CHECK_FAILS:
    return CheckFails;
  case KFE_HOST_UNPROVEN:
    return "its subscripts leave their rows, or have no bounds, so its "
           "iterations may not be independent";
  case KFE_HOST_NO_BUFFER:
    return "there is no room for the values that its stages pass on; run it in "
           "shorter pieces";
  case KFE_HOST_NO_TOTALS:
    return "so does the stage that totals its blocks";
  default:
    return Loop.refusal;
  }
}

static bool isWorthReporting(kfe_host_cause Cause) {
  // The compiler has given its own warning.
  if (Cause == KFE_HOST_REFUSED)
    return settings().Offload == OffloadMode::Require;
  return Cause != KFE_HOST_EMPTY && Cause != KFE_HOST_IF_FALSE &&
         Cause != KFE_HOST_HANDED_OVER && Cause != KFE_HOST_CHECK_FAILS &&
         Cause != KFE_HOST_NO_TOTALS;
}

void Runtime::runOnHost(kfe_loop &Loop, kfe_host_cause Cause) {
  LoopRecord &Record = profile().recordOf(Loop);
  if (Cause == KFE_HOST_EMPTY)
    sync();
  else if (mayHaveDeviceData())
    prepareHostRun({{}, Range::everything()});

  const char *Reason = reasonFor(Cause, Loop);
  if (isWorthReporting(Cause) && !(Loop.flags & KFE_LOOP_TENTATIVE) &&
      (!Record.Warned || settings().profiles() ||
       settings().Offload == OffloadMode::Require))
    reportHostRun(Record, Reason);
  else
    // An empty run says nothing about the others.
    profile().countHostRun(
        Record, Cause == KFE_HOST_EMPTY && Record.HostRuns ? "" : Reason);
}

void Runtime::runInTeam(kfe_loop &Loop, kfe_host_cause Cause) {
  if (libomp::threadNumber() == 0)
    runOnHost(Loop, Cause);
  else if (mayHaveDeviceData())
    prepareHostRun({{}, Range::everything()});
}
