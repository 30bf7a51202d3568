// The device's life: opening it, giving it up after a failure, exit and fork.

#include "runtime/Runtime.h"
#include "runtime/Locking.h"
#include "runtime/Preload.h"
#include "runtime/device/Workers.h"
#include "runtime/process/DriverThread.h"
#include "runtime/process/Threads.h"
#include "runtime/support/Errors.h"
#include "runtime/support/KernelSections.h"
#include "runtime/support/Messages.h"
#include <cassert>
#include <utility>

using namespace kfe::runtime;

Runtime &kfe::runtime::runtime() {
  static auto *NeverDestroyed = [] {
    auto *New = new Runtime;
    HasRuntime = true;
    return New;
  }();
  return *NeverDestroyed;
}

void Runtime::open() {
  assert(ThisThread.HoldsLock);
  if (Session || !DeviceProblem.empty())
    return;
  try {
    onDriverThread([this] {
      std::vector<DeviceInfo> Devices = findDevices();
      Session = std::make_unique<Offloader>(
          Devices[chooseDevice(
              Devices, settings(),
              [&] { return NeedsSeen | needsOf(loadedVariants()); })],
          Present, Known);
      if (Session->Target.info().IsCPU && !bindDriverThreads()) {
        nameWorkers(Session->Target);
        bindDriverThreads();
      }
    });
    noteDriverUsed(Session->Target.info());
    profile().setDevice(Session->Target.info().Name);
    Policy.noteOpen(Session->Target.info(), Session->Target.sharesMemory());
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
  ChildLacksData =
      (hasPresentData() || HasExposedData) && !ThisThread.LeftDataForChild;
  IsChild = true;
  Owner = nullptr;
  HasExposedData = IsInTeam = false;
  kfe_stay_count = kfe_is_resident = 0;
}
