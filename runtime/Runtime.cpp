// One lock guards the device, and one thread at a time owns what launches leave
// behind outside data regions: results that the host has not seen, and copies
// that are known to be current. Only the owner's host code reports what it
// touches, so another thread that wants to launch first ends that residency.
// Threads that own nothing need no lock to run host code or small loops.

#include "runtime/Runtime.h"
#include "runtime/plan/Policy.h"
#include "runtime/support/Messages.h"
#include <utility>

using namespace kfe::runtime;

uint64_t kfe_min_work = 0, kfe_is_resident = 0;

namespace {

struct ThreadState {
  /// How many more launches go to the device only because their data is there.
  uint64_t SmallLaunches = 0;
  bool HasTurn = false, LeftDataForChild = false;
};
thread_local ThreadState Self;

bool hasStays() { return std::atomic_ref(kfe_stay_count).load() != 0; }

} // namespace

/// Holds the lock.
class Runtime::Turn {
public:
  explicit Turn(Runtime &R) : R(R) {
    R.Lock.lock();
    Self.HasTurn = true;
  }
  Turn(const Turn &) = delete;
  ~Turn() {
    R.publishFlags();
    R.HasCopies.store(R.Session && R.Session->Data.hasCopies(),
                      std::memory_order_relaxed);
    Self.HasTurn = false;
    R.Lock.unlock();
  }

private:
  Runtime &R;
};

Runtime &kfe::runtime::runtime() {
  static auto *NeverDestroyed = new Runtime;
  return *NeverDestroyed;
}

bool Runtime::isOwner() const { return Owner == &Self; }

bool Runtime::hasConcernsHere() const {
  return !IsChild && (isOwner() || hasStays());
}

void Runtime::publishFlags() {
  std::atomic_ref(kfe_is_resident)
      .store(Owner != nullptr, std::memory_order_release);
  std::atomic_ref(kfe_min_work)
      .store(Owner || hasStays() ? 0 : unreportedWork(settings()),
             std::memory_order_release);
}

// ---- The device's life ----

void Runtime::open() {
  if (Session || !DeviceProblem.empty())
    return;
  try {
    std::vector<DeviceInfo> Devices = findDevices();
    Session = std::make_unique<Offloader>(
        Devices[chooseDevice(Devices, settings())], Present);
    profile().setDevice(Session->Target.info().Name);
    closeDeviceAtExit();
  } catch (const DeviceError &Error) {
    DeviceProblem = Error.what();
  }
}

/// A device that was asked for by name must exist, even if no loop needs it.
void Runtime::checkDeviceSetting() {
  if (settings().Device.empty() || settings().Offload == OffloadMode::Off)
    return;
  std::call_once(DeviceSettingChecked, [&] {
    Turn Mine(*this);
    open();
  });
}

/// Fetches what the failing device holds, and closes it.
void Runtime::abandon(const std::exception &Cause) {
  DeviceProblem = Cause.what();
  try {
    Session->Target.finish();
    Session->touch(Range::everything(), KFE_TOUCH_WRITE);
    Session.reset();
  } catch (const DeviceError &) {
    if (Session->Data.hasResults())
      throw FatalError("the device failed while it held the only copy of a "
                       "loop's results, which are lost: " +
                       DeviceProblem + "; KFE_OFFLOAD=off avoids the device");
    // Commands that still run may use the session's memory, so it must stay.
    [[maybe_unused]] Offloader *Leaked = Session.release();
  }
  if (settings().Offload == OffloadMode::Auto)
    warnOfDevice();
}

void Runtime::warnOfDevice() {
  if (!std::exchange(WarnedOfDevice, true))
    warn("loops run on the host: " + DeviceProblem);
}

void Runtime::beforeExit() {
  if (IsChild || Self.HasTurn)
    return;
  Turn Mine(*this);
  IsExiting = true;
  endResidency();
  // A destructor may yet end a stay, and needs its data then.
  if (Session && !Session->Data.hasResults())
    Session.reset();
}

void Runtime::beforeFork() {
  // Drivers fork too, from any thread, while a launch waits with the lock.
  Self.LeftDataForChild = !HasCopies;
  if (!IsChild && HasCopies && !Self.HasTurn && Lock.try_lock()) {
    prepare(Range::everything(), KFE_TOUCH_READ);
    Self.LeftDataForChild = true;
    Lock.unlock();
  }
}

void Runtime::afterFork(bool InChild) {
  if (!InChild || IsChild)
    return;
  IsChild = true;
  ChildLacksData = hasStays() && !Self.LeftDataForChild;
  Owner = nullptr;
  kfe_stay_count = kfe_is_resident = 0;
}

// ---- Coherence ----

void Runtime::prepare(const RangeSet &Host, kfe_touch_kind Kind) {
  try {
    if (Session)
      Session->touch(Host, Kind);
  } catch (const DeviceError &Error) {
    abandon(Error);
  }
  if (Kind != KFE_TOUCH_READ)
    Present.Blank -= Host;
}

void Runtime::wait() {
  try {
    if (!Session)
      return;
    Session->Target.finish();
    // Building may have made the driver register exit handlers of its own.
    if (!IsExiting && Session->Built.saveNew())
      closeDeviceAtExit();
  } catch (const DeviceError &Error) {
    abandon(Error);
  }
}

void Runtime::endResidency() {
  wait();
  prepare(RangeSet(Range::everything()) - Present.pinned(), KFE_TOUCH_WRITE);
  Owner = nullptr;
}

void Runtime::sync() {
  Self.SmallLaunches = 0;
  if (!isOwner())
    return;
  Turn Mine(*this);
  if (isOwner())
    endResidency();
}

void Runtime::touch(Range Host, kfe_touch_kind Kind) {
  if (!isOwner())
    return;
  Turn Mine(*this);
  if (Host == Range::everything())
    wait();
  // Where memory is shared, a data region must not excuse a race either.
  bool IsShared = Session && Session->Target.sharesMemory();
  uint64_t Before = Session ? Session->Target.downloadsQueued() : 0;
  prepare(IsShared ? Host : RangeSet(Host) - Present.pinned(), Kind);
  spendPatience(Session && Session->Target.downloadsQueued() != Before
                    ? ReportsPerDownload
                    : 1);
}

/// Host code that keeps reporting would be faster with everything back.
void Runtime::spendPatience(uint64_t Reports) {
  if (!isOwner())
    return;
  if (Patience < Reports)
    endResidency();
  else
    Patience -= Reports;
}

void Runtime::touchAnywhere(Range Host, kfe_touch_kind Kind) {
  if (!hasConcernsHere())
    return;
  Turn Mine(*this);
  prepare(Host, Kind);
  if (settings().Check && Kind != KFE_TOUCH_READ)
    Stale.expect(Host);
}

// ---- Data regions ----

void Runtime::endStay(Range Bytes, kfe_touch_kind Kind) {
  prepare(Bytes, Kind);
  Stale.drop(Bytes);
  Present.end(Bytes);
}

void Runtime::applyDirective(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  bool Check = settings().Check;
  if (IsChild || Section.empty())
    return;
  Turn Mine(*this);
  if (Owner && !isOwner())
    endResidency();
  auto Verify = [&](const RangeSet &Bytes) {
    if (Check)
      Stale.verify(Bytes, place(D.file, D.line),
                   "the copy from the device would undo that");
  };
  RangeSet Pinned = Present.pinned() & Section;
  switch (D.action) {
  case KFE_DATA_ENTER:
    // The host may use a section that it has just entered without an update.
    if (Pinned.empty())
      prepare(Section, D.direction == KFE_SCRATCH ? KFE_TOUCH_OVERWRITE
                                                  : KFE_TOUCH_READ);
    if (Present.enter(D, Base, Section) && Check)
      Stale.accept(Section);
    break;
  case KFE_DATA_EXIT:
    if (Range Ended = Present.exit(D, Section); !Ended.empty()) {
      if (D.direction == KFE_OUT || D.direction == KFE_INOUT)
        Verify(Ended);
      endStay(Ended, D.direction == KFE_SCRATCH && Ended == Section
                         ? KFE_TOUCH_OVERWRITE
                         : KFE_TOUCH_WRITE);
    }
    break;
  case KFE_DATA_UPDATE_HOST:
    if (Check && Session)
      Verify(Session->Data.sureResultsIn(Pinned));
    prepare(Pinned, KFE_TOUCH_READ);
    break;
  default:
    prepare(Pinned, KFE_TOUCH_OVERWRITE);
    if (Check)
      Stale.accept(Pinned);
  }
}

void Runtime::release(void *Block, uint64_t Size, kfe_release_kind Kind) {
  // A program's own allocator also serves libkfe.
  if (!Block || Self.HasTurn || !hasConcernsHere())
    return;
  Range Bytes = Kind == KFE_RELEASE_FREE || Kind == KFE_RELEASE_REALLOC
                    ? heapBlockAt(Block)
                    : Range::at(Block, Size);
  if (!isOwner() && !Present.findIn(Bytes))
    return;
  Turn Mine(*this);
  kfe_touch_kind Fate = Kind == KFE_RELEASE_REALLOC || Kind == KFE_RELEASE_UNMAP
                            ? KFE_TOUCH_WRITE
                            : KFE_TOUCH_OVERWRITE;
  if (!Bytes.empty())
    prepare(Bytes, Fate);
  while (std::optional<Range> Ended = Present.findIn(Bytes))
    endStay(*Ended, Bytes.empty() ? Fate : KFE_TOUCH_WRITE);
  spendPatience(Bytes.empty() ? UINT64_MAX : 1);
}

// ---- Launches ----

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
  if (settings().Check)
    Stale.expect(Use.Written);
}

/// For a host run that the user did not ask for.
void Runtime::reportHostRun(LoopRecord &Record, const std::string &Reason) {
  profile().countHostRun(Record, Reason);
  OffloadMode Mode = settings().Offload;
  if (Mode == OffloadMode::Off || Record.Warned.exchange(true))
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

  if (Cause == KFE_HOST_EMPTY || Cause == KFE_HOST_IF_FALSE)
    profile().countHostRun(Record, Cause == KFE_HOST_EMPTY
                                       ? "it has no iterations"
                                       : "its 'if' clause is false");
  else if (!Record.Warned || settings().profiles() ||
           settings().Offload == OffloadMode::Require)
    reportHostRun(Record, Cause == KFE_HOST_REFUSED && Loop.refusal
                              ? Loop.refusal
                              : "its counter wraps round or never reaches the "
                                "bound; use a wider type, or '<'");
}

bool Runtime::prefersDevice(const kfe_loop &Loop,
                            const struct kfe_launch &Launch) {
  const Settings &S = settings();
  if (S.Offload == OffloadMode::Off)
    return false;
  if (Launch.work >= minimumWork(S))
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
  Owner = &Self;
  publishFlags();
  try {
    Offloader::Outcome Done = Session->launch(Loop, Launch, Record);
    Patience = reportsWorth(Done.ResidentBytes);
    if (Launch.work >= minimumWork(settings()))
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
  if (!Reason.empty() && Launch.work >= minimumWork(settings()))
    reportHostRun(Record, Reason);
  else
    profile().countHostRun(Record, settings().Offload == OffloadMode::Off
                                       ? "KFE_OFFLOAD is 'off'"
                                       : "it is too small to gain");
  return false;
}
