// Makes memory current for the host, and ends the residency of data.
//
// One lock guards the device. Outside data regions, a launch leaves data
// resident: results that the host has not fetched, and copies that are known to
// be current. That is safe only while host code tells libkfe what it touches,
// and only the thread that launched does so. So one thread at a time owns the
// resident data, and another that wants to launch first ends the residency.
// Threads that own nothing need no lock to run host code or small loops, unless
// OpenMP's mapped sections have outlasted a residency.
//
// The threads of an OpenMP team tell what they touch too, and so share their
// first thread's data. But a launch that does not wait for them may upload
// bytes that one has announced and not yet written. Their next barrier then
// ends the residency.

#include "runtime/Locking.h"
#include "runtime/policy/Residency.h"
#include "runtime/team/Share.h"
#include <cassert>

using namespace kfe::runtime;

uint64_t kfe_min_work = 0, kfe_is_resident = 0;

bool Runtime::isOwner() const {
  return Owner == launcherIdentity() || (IsInTeam && isInParallelRegion());
}

bool Runtime::mayHaveDeviceData() const {
  return !IsChild && (isTracked() || hasPresentData());
}

void Runtime::publishFlags() {
  assert(ThisThread.HoldsLock);
  HasExposedData = Session && !Session->Data.copies().exposed().empty();
  const bool IsResident = Owner || HasExposedData;
  std::atomic_ref(kfe_is_resident).store(IsResident, std::memory_order_release);
  SmallLaunchesMayFollow = Policy.pulls();
  std::atomic_ref(kfe_min_work)
      .store(IsResident || hasPresentData() || Policy.pulls() ? 0
                                                              : InlineThreshold,
             std::memory_order_release);
}

void Runtime::fetch(const RangeSet &Host, kfe_touch_kind Kind) {
  try {
    if (Session)
      Session->touch(Host, Kind);
  } catch (const DeviceError &Error) {
    abandon(Error);
  }
}

void Runtime::prepareForHost(const RangeSet &Host, kfe_touch_kind Kind) {
  Policy.chargeHostUse(Host, Kind);
  fetch(Host, Kind);
  if (Kind != KFE_TOUCH_READ)
    Present.Undefined -= Host;
}

void Runtime::wait() {
  assert(ThisThread.HoldsLock);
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

void Runtime::endResidency(const RangeSet &Kept) {
  assert(ThisThread.HoldsLock);
  wait();
  prepareForHost(RangeSet(Range::everything()) - Present.ranges() - Kept,
                 KFE_TOUCH_WRITE);
  Present.Undefined = Present.Undefined & Present.ranges();
  Owner = nullptr;
  IsInTeam = IsRacing = false;
  Due = Unwanted = {};
  Requests.clear();
  Policy.noteEndOfResidency(Session && Session->Data.hasCopies());
  if (Session) {
    Session->UsedFiles = false;
    Session->Data.copies().Zeroed.clear();
  }
}

void Runtime::becomeOwner() {
  assert(ThisThread.HoldsLock);
  if (Owner && Owner != launcherIdentity())
    endResidency();
  Owner = launcherIdentity();
  IsInTeam = IsInTeam || isInParallelRegion();
  IsRacing = IsRacing || othersMayRun();
}

void Runtime::meetTeam() {
  if (!isOwner() && !IsInTeam)
    return;
  ScopedLock Held(*this);
  // On a CPU device, the team's threads would compete with the kernels.
  if (IsRacing || !HasCopies)
    endResidency();
  IsInTeam = Owner != nullptr;
}

void Runtime::sync() {
  if (!isTracked())
    return;
  ScopedLock Held(*this);
  if (isTracked())
    endResidency();
}

void Runtime::finish() {
  if (!isOwner())
    return;
  ScopedLock Held(*this);
  wait();
  Policy.noteWait();
  chargeTouches(1);
}

void Runtime::touch(Range Host, kfe_touch_kind Kind) {
  if (!isTracked())
    return;
  ScopedLock Held(*this);
  // With shared memory a kernel may still be using present data, so the host
  // must wait for that too.
  bool IsShared = Session && Session->Target.sharesMemory();
  uint64_t Before = Session ? Session->Target.bytesDownloaded() : 0;
  prepareForHost(IsShared ? Host : RangeSet(Host) - Present.ranges(), Kind);
  // What has to be downloaded depends on where earlier loops have run, so the
  // policy must not see this.
  if (Session && Session->Target.bytesDownloaded() != Before &&
      DownloadBudget-- == 0)
    fetch(RangeSet(Range::everything()) - Present.ranges(), KFE_TOUCH_READ);
  chargeTouches(1);
}

void Runtime::clear(Range Host) {
  touch(Host, KFE_TOUCH_OVERWRITE);
  if (Host.size() < MinClearedBytes || !HasCopies || !isOwner())
    return;
  ScopedLock Held(*this);
  if (isOwner() && Session && !IsRacing)
    Session->Data.copies().Zeroed |=
        RangeSet(Host) - Present.ranges() - Known.Mapped.ranges();
}

void Runtime::addBlock(Range Block) {
  touch(Block, KFE_TOUCH_OVERWRITE);
  if (Block.size() < MinUndefinedBytes || !HasCopies || !isOwner())
    return;
  ScopedLock Held(*this);
  if (isOwner())
    Present.Undefined |= Block;
}

/// Each call of kfe_touch costs time. Once the budget is spent, it is cheaper
/// to fetch everything, after which host code makes no more calls.
void Runtime::chargeTouches(uint64_t Touches) {
  if (!isTracked())
    return;
  Policy.chargeTouches(std::min(Touches, TouchesPerDownload));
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
