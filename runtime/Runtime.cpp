// One lock guards the device, and one thread at a time owns what launches leave
// behind outside data regions: results that the host has not seen, and copies
// that are known to be current. Only the owner's host code reports what it
// touches, so another thread that wants to launch first ends that residency.
// Threads that own nothing need no lock to run host code or small loops.

#include "runtime/Runtime.h"
#include "runtime/Turn.h"
#include "runtime/process/DriverThread.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <utility>

using namespace kfe::runtime;

uint64_t kfe_min_work = 0, kfe_is_resident = 0;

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
      .store(Owner || hasStays() ? 0 : UnreportedWork,
             std::memory_order_release);
}

// ---- The device's life ----

void Runtime::open() {
  if (Session || !DeviceProblem.empty())
    return;
  try {
    onDriverThread([this] {
      std::vector<DeviceInfo> Devices = findDevices();
      Session = std::make_unique<Offloader>(
          Devices[chooseDevice(Devices, settings())], Present);
    });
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
  if (settings().Offload != OffloadMode::Require)
    warnOfDevice();
}

void Runtime::warnOfDevice() {
  if (!std::exchange(WarnedOfDevice, true))
    warn("loops run on the host: " + DeviceProblem);
}

void Runtime::beforeExit() {
  if (IsChild || Self.HasTurn)
    return;
  // This thread's thread-local objects are gone, and Oclgrind would use its
  // own.
  onDriverThread([this] {
    Turn Mine(*this);
    IsExiting = true;
    endResidency();
    // A destructor may yet end a stay, and needs its data then.
    if (Session && !Session->Data.hasResults())
      Session.reset();
  });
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
  if (Kind != KFE_TOUCH_READ)
    expectWrites(Host);
}

/// For KFE_CHECK: KFE's own host code may write \p Host.
void Runtime::expectWrites(const RangeSet &Host) {
  if (!settings().Check)
    return;
  Stale.expect(Host);
  Present.Promised.fill(Host);
}

// ---- Data regions ----

void Runtime::checkIsWritten(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  if (std::optional<uint64_t> Hole = Present.Promised.firstIn(Section))
    throw FatalError(place(D.file, D.line) +
                     ": KFE_CHECK: nothing has written " + quote(D.name) +
                     " (at byte " + std::to_string(int64_t(*Hole - Base)) +
                     ") since " + Present.at(*Hole).Place +
                     ", so the copy from the device is undefined there; write "
                     "the whole section, or make it 'inout'");
}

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
    if (Present.enter(D, Base, Section) && Check) {
      Stale.accept(Section);
      if (Present.Blank.meets(Section))
        Present.Promised.promise(Section);
    }
    break;
  case KFE_DATA_EXIT:
    if (Range Ended = Present.exit(D, Section); !Ended.empty()) {
      if (D.direction == KFE_OUT || D.direction == KFE_INOUT) {
        Verify(Ended);
        checkIsWritten(D, Base, Section);
      }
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
    if (Check) {
      Stale.accept(Pinned);
      Present.Promised.fill(Pinned);
    }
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
