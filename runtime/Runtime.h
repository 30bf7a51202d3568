// The state of libkfe in a process, and what each entry point does to it.

#ifndef KFE_RUNTIME_RUNTIME_H
#define KFE_RUNTIME_RUNTIME_H

#include "runtime/Offloader.h"
#include "runtime/memory/StaleWrites.h"
#include "runtime/plan/Policy.h"
#include "runtime/support/Errors.h"

namespace kfe::runtime {

/// Any thread may call any member. They throw only FatalError.
class Runtime {
public:
  bool launch(kfe_loop &Loop, const struct kfe_launch &Launch);
  void runOnHost(kfe_loop &Loop, kfe_host_cause Cause);
  bool handOver(kfe_handover &Point, uint64_t Count);

  /// For host code, which answers for its own use of data regions.
  void sync();
  void touch(Range Host, kfe_touch_kind Kind);
  /// For launchers, which must see the truth inside data regions too.
  void touchAnywhere(Range Host, kfe_touch_kind Kind);

  void applyDirective(const kfe_directive &D, uint64_t Base, Range Section);
  void release(void *Block, uint64_t Size, kfe_release_kind Kind);

  /// Drivers destroy their compilers at exit, so the device must close first.
  void beforeExit();
  void beforeFork();
  void afterFork(bool InChild);

private:
  /// What the host is about to read and write.
  struct HostUse {
    RangeSet Read, Written;
  };
  class Turn;

  static HostUse useOf(const kfe_loop &Loop, const struct kfe_launch &Launch);
  bool isOwner() const;
  bool hasConcernsHere() const;
  bool prefersDevice(const kfe_loop &Loop, const struct kfe_launch &Launch);
  bool launchFused(kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopRecord &Record);
  std::optional<Refusal> tryLaunch(kfe_loop &Loop,
                                   const struct kfe_launch &Launch,
                                   LoopRecord &Record);
  void checkDeviceSetting();
  void prepareHostRun(const HostUse &Use);
  void reportHostRun(LoopRecord &Record, const std::string &Reason);

  // The rest need the lock.
  void open();
  void abandon(const std::exception &Cause);
  void warnOfDevice();
  void prepare(const RangeSet &Host, kfe_touch_kind Kind);
  void endResidency();
  void wait();
  void expectWrites(const RangeSet &Host);
  void checkIsWritten(const kfe_directive &D, uint64_t Base, Range Section);
  void endStay(Range Bytes, kfe_touch_kind Kind);
  void spendPatience(uint64_t Reports);
  void publishFlags();

  const uint64_t UnreportedWork = unreportedWork(settings());
  std::mutex Lock;
  /// For every kfe_handover, so that a region need not wait for the device.
  std::mutex HandoverLock;
  /// The one thread whose launches have left anything outside data regions.
  std::atomic<const void *> Owner = nullptr;
  /// How many more of the owner's reports are worth hearing.
  uint64_t Patience = 0;
  Stays Present;
  StaleWrites Stale{Present};
  std::unique_ptr<Offloader> Session;
  /// Why no loop can use the device any more.
  std::string DeviceProblem;
  std::atomic<bool> HasCopies = false;
  std::once_flag DeviceSettingChecked;
  bool WarnedOfDevice = false, IsExiting = false;
  bool IsChild = false, ChildLacksData = false;
};

Runtime &runtime();

/// Has beforeExit() run ahead of every exit handler registered so far.
void closeDeviceAtExit();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_RUNTIME_H
