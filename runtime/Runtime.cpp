// One lock guards the device. Outside data regions, a launch leaves data
// resident: results that the host has not fetched, and copies that are known to
// be current. That is safe only while host code tells libkfe what it touches,
// and only the thread that launched does so. So one thread at a time owns the
// resident data, and another that wants to launch first ends the residency.
// Threads that own nothing need no lock to run host code or small loops.

#include "runtime/Runtime.h"
#include "runtime/Locking.h"
#include "runtime/policy/Residency.h"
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

bool Runtime::isOwner() const { return Owner == &ThisThread; }

bool Runtime::mayHaveDeviceData() const {
  return !IsChild && (isOwner() || hasPresentData());
}

void Runtime::publishFlags() {
  std::atomic_ref(kfe_is_resident)
      .store(Owner != nullptr, std::memory_order_release);
  std::atomic_ref(kfe_min_work)
      .store(Owner || hasPresentData() ? 0 : InlineThreshold,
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
    ScopedLock Held(*this);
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
  if (IsChild || ThisThread.HoldsLock)
    return;
  // This thread's thread-local objects are already destroyed, and Oclgrind
  // needs some. A new thread has fresh ones.
  onDriverThread([this] {
    ScopedLock Held(*this);
    IsExiting = true;
    endResidency();
    // A later destructor may still exit a data region, and need its results.
    if (Session && !Session->Data.hasResults())
      Session.reset();
  });
}

void Runtime::beforeFork() {
  // The child cannot use the device, so the parent fetches its results first.
  // It must not wait for the lock: drivers fork too, from any thread, while a
  // launch holds it.
  ThisThread.LeftDataForChild = !HasCopies;
  if (!IsChild && HasCopies && !ThisThread.HoldsLock && Lock.try_lock()) {
    prepareForHost(Range::everything(), KFE_TOUCH_READ);
    ThisThread.LeftDataForChild = true;
    Lock.unlock();
  }
}

void Runtime::afterFork(bool InChild) {
  if (!InChild || IsChild)
    return;
  IsChild = true;
  ChildLacksData = hasPresentData() && !ThisThread.LeftDataForChild;
  Owner = nullptr;
  kfe_stay_count = kfe_is_resident = 0;
}

// ---- Coherence ----

void Runtime::prepareForHost(const RangeSet &Host, kfe_touch_kind Kind) {
  try {
    if (Session)
      Session->touch(Host, Kind);
  } catch (const DeviceError &Error) {
    abandon(Error);
  }
  if (Kind != KFE_TOUCH_READ)
    Present.Undefined -= Host;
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
  prepareForHost(RangeSet(Range::everything()) - Present.ranges(),
                 KFE_TOUCH_WRITE);
  Owner = nullptr;
}

void Runtime::sync() {
  ThisThread.SmallLaunchBudget = 0;
  if (!isOwner())
    return;
  ScopedLock Held(*this);
  if (isOwner())
    endResidency();
}

void Runtime::touch(Range Host, kfe_touch_kind Kind) {
  if (!isOwner())
    return;
  ScopedLock Held(*this);
  if (Host == Range::everything())
    wait();
  // With shared memory a kernel may still be using present data, so the host
  // must wait for that too.
  bool IsShared = Session && Session->Target.sharesMemory();
  uint64_t Before = Session ? Session->Target.downloadsQueued() : 0;
  prepareForHost(IsShared ? Host : RangeSet(Host) - Present.ranges(), Kind);
  chargeTouches(Session && Session->Target.downloadsQueued() != Before
                    ? TouchesPerDownload
                    : 1);
}

/// Each call of kfe_touch costs time. Once the budget is spent, it is cheaper
/// to fetch everything, after which host code makes no more calls.
void Runtime::chargeTouches(uint64_t Touches) {
  if (!isOwner())
    return;
  if (TouchBudget < Touches)
    endResidency();
  else
    TouchBudget -= Touches;
}

void Runtime::touchAnywhere(Range Host, kfe_touch_kind Kind) {
  if (!mayHaveDeviceData())
    return;
  ScopedLock Held(*this);
  prepareForHost(Host, Kind);
  if (Kind != KFE_TOUCH_READ)
    expectWrites(Host);
}

/// For KFE_CHECK: KFE's own host code may write \p Host.
void Runtime::expectWrites(const RangeSet &Host) {
  if (!settings().Check)
    return;
  Stale.expect(Host);
  Present.Coverage.markWritten(Host);
}

// ---- Data regions ----

void Runtime::checkIsWritten(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  if (std::optional<uint64_t> Gap = Present.Coverage.firstGapIn(Section))
    throw FatalError(place(D.file, D.line) +
                     ": KFE_CHECK: nothing has written " + quote(D.name) +
                     " (at byte " + std::to_string(int64_t(*Gap - Base)) +
                     ") since " + Present.at(*Gap).Place +
                     ", so the copy from the device is undefined there; write "
                     "the whole section, or make it 'inout'");
}

void Runtime::removePresent(Range Bytes, kfe_touch_kind Kind) {
  prepareForHost(Bytes, Kind);
  Stale.drop(Bytes);
  Present.remove(Bytes);
}

void Runtime::applyDirective(const kfe_directive &D, uint64_t Base,
                             Range Section) {
  bool Check = settings().Check;
  if (IsChild || Section.empty())
    return;
  ScopedLock Held(*this);
  if (Owner && !isOwner())
    endResidency();
  auto Verify = [&](const RangeSet &Bytes) {
    if (Check)
      Stale.verify(Bytes, place(D.file, D.line),
                   "the copy from the device would undo that");
  };
  RangeSet PresentPart = Present.ranges() & Section;
  switch (D.action) {
  case KFE_DATA_ENTER:
    // The host may use a section that it has just entered without an update.
    if (PresentPart.empty())
      prepareForHost(Section, D.direction == KFE_SCRATCH ? KFE_TOUCH_OVERWRITE
                                                         : KFE_TOUCH_READ);
    if (Present.enter(D, Base, Section) && Check) {
      Stale.accept(Section);
      if (Present.Undefined.meets(Section))
        Present.Coverage.track(Section);
    }
    break;
  case KFE_DATA_EXIT:
    if (Range Ended = Present.exit(D, Section); !Ended.empty()) {
      if (D.direction == KFE_OUT || D.direction == KFE_INOUT) {
        Verify(Ended);
        checkIsWritten(D, Base, Section);
      }
      removePresent(Ended, D.direction == KFE_SCRATCH && Ended == Section
                               ? KFE_TOUCH_OVERWRITE
                               : KFE_TOUCH_WRITE);
    }
    break;
  case KFE_DATA_UPDATE_HOST:
    if (Check && Session)
      Verify(Session->Data.sureResultsIn(PresentPart));
    prepareForHost(PresentPart, KFE_TOUCH_READ);
    break;
  default:
    prepareForHost(PresentPart, KFE_TOUCH_OVERWRITE);
    if (Check) {
      Stale.accept(PresentPart);
      Present.Coverage.markWritten(PresentPart);
    }
  }
}

void Runtime::release(void *Block, uint64_t Size, kfe_release_kind Kind) {
  // libkfe's own calls of `free` can lead here, through a program's allocator.
  if (!Block || ThisThread.HoldsLock || !mayHaveDeviceData())
    return;
  Range Bytes = Kind == KFE_RELEASE_FREE || Kind == KFE_RELEASE_REALLOC
                    ? heapBlockAt(Block)
                    : Range::at(Block, Size);
  if (!isOwner() && !Present.findIn(Bytes))
    return;
  ScopedLock Held(*this);
  kfe_touch_kind Touch =
      Kind == KFE_RELEASE_REALLOC || Kind == KFE_RELEASE_UNMAP
          ? KFE_TOUCH_WRITE
          : KFE_TOUCH_OVERWRITE;
  if (!Bytes.empty())
    prepareForHost(Bytes, Touch);
  while (std::optional<Range> Ended = Present.findIn(Bytes))
    removePresent(*Ended, Bytes.empty() ? Touch : KFE_TOUCH_WRITE);
  chargeTouches(Bytes.empty() ? UINT64_MAX : 1);
}
