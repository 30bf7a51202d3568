// The state of libkfe in a process, and what each entry point does to it.

#ifndef KFE_RUNTIME_RUNTIME_H
#define KFE_RUNTIME_RUNTIME_H

#include "runtime/Chooser.h"
#include "runtime/Offloader.h"
#include "runtime/memory/StaleWrites.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/report/HostClock.h"
#include "runtime/support/Errors.h"

namespace kfe::runtime {

/// Any thread may call any member. They throw only FatalError.
class Runtime {
public:
  bool launch(kfe_loop &Loop, const struct kfe_launch &Launch);
  void runOnHost(kfe_loop &Loop, kfe_host_cause Cause);
  /// As endHostRun(), for all runs of \p Loop.
  void endHostRuns(const LoopRecord *Loop);
  bool handOver(kfe_handover &Point, uint64_t Count);
  /// Whether to offer a team's loop to the device. All threads get the same
  /// answer, since they may then wait for each other.
  bool triesInTeam(uint64_t Work, bool CanBeWhole);
  /// As runOnHost(), for each thread of a team.
  void runInTeam(kfe_loop &Loop, kfe_host_cause Cause);

  /// Whether this thread, or its team, has left data on the device.
  bool isOwner() const;

  /// For host code. These leave present data alone, since the program moves
  /// that with `update`.
  void sync();
  /// As sync(), but OpenMP's mapped sections stay too, and perhaps hidden
  /// blocks.
  void leave(bool KeepsHidden);
  void hide(KnownObjects::Block Block);
  void unhide(uint64_t Block);
  /// Where the threads of a team start, wait for each other, or end.
  void meetTeam();
  /// Waits for the device, and copies nothing.
  void finish();
  void touch(Range Host, kfe_touch_kind Kind);
  /// The host is about to zero \p Host. A launch that needs it can then clear
  /// its copy, and spare the upload.
  void clear(Range Host);
  void addBlock(Range Block);
  /// For launchers, which need current values inside data regions too.
  void touchAnywhere(Range Host, kfe_touch_kind Kind);

  /// For library calls. The first syncs if a file or another process could show
  /// the results, or change the inputs, of a launch.
  void beforeExchange();
  void touchText(const char *Text);
  /// An MPI request will write \p Host at some time until it completes.
  void postRequest(uint64_t Handle, uint64_t HandleBytes, Range Host);
  void beforeCompletion(const void *Handles, uint64_t Count);

  void applyMapping(const kfe_directive &D, uint64_t Base, Range Section);
  void applyDirective(const kfe_directive &D, uint64_t Base, Range Section);
  void release(void *Block, uint64_t Size, kfe_release_kind Kind);

  /// Drivers destroy their compilers at exit, so the device must close first.
  void beforeExit();
  void saveMeasurements();
  void beforeFork();
  void afterFork(bool InChild);

private:
  /// What the host is about to read and write.
  struct HostUse {
    RangeSet Read, Written;
  };
  struct Placement {
    Side Where = OnHost;
    /// For the host.
    std::string Reason = {};
    bool Warns = false;
    HostRun Timed = {};
  };
  class ScopedLock;

  // Runtime.cpp
  void checkDeviceSetting();
  // These need the lock.
  void open();
  void abandon(const std::exception &Cause);
  void warnOfDevice();

  // HostOrDevice.cpp
  const char *obstacleFor(const kfe_loop &Loop) const;
  Placement choose(kfe_loop &Loop, const struct kfe_launch &Launch);
  Offloader::Outcome runOnDevice(kfe_loop &Loop,
                                 const struct kfe_launch &Launch,
                                 const Offloader::Terms &Given);

  // Weighing.cpp
  Placement weigh(kfe_loop &Loop, const struct kfe_launch &Launch);
  // These need the lock.
  Placement decide(kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopState &State, bool IsSmall);
  void look(const kfe_loop &Loop, const struct kfe_launch &Launch,
            LoopState &State);
  bool attempt(kfe_loop &Loop, const struct kfe_launch &Launch,
               const Weighing &W);
  Placement leaveOnHost(kfe_loop &Loop, const struct kfe_launch &Launch,
                        const Weighing &W);

  // HostRuns.cpp
  static HostUse useOf(const kfe_loop &Loop, const struct kfe_launch &Launch);
  void prepareHostRun(const HostUse &Use);
  void reportHostRun(LoopRecord &Record, const std::string &Reason);

  // Coherence.cpp
  bool hasPresentData() const { return !IsChild && !Present.empty(); }
  /// Whether this thread's host code must tell what it touches.
  bool isTracked() const { return isOwner() || HasExposedData; }
  /// Whether memory that this thread uses may be on the device.
  bool mayHaveDeviceData() const;
  // These need the lock.
  void fetch(const RangeSet &Host, kfe_touch_kind Kind);
  void prepareForHost(const RangeSet &Host, kfe_touch_kind Kind);
  /// Brings back everything but data regions and \p Kept, and drops its copies.
  void endResidency(const RangeSet &Kept = {});
  void becomeOwner();
  void wait();
  void expectWrites(const RangeSet &Host);
  void chargeTouches(uint64_t Touches);
  void publishFlags();

  // DataRegions.cpp. These need the lock.
  void checkIsWritten(const kfe_directive &D, uint64_t Base, Range Section);
  void removePresent(Range Bytes, kfe_touch_kind Kind);

  // Mappings.cpp. These need the lock.
  RangeSet exposed() const;
  void endMapping(Range Bytes);
  void map(uint64_t Base, Range Section);
  void unmap(const kfe_directive &D, Range Section);
  void fetchMapped(const RangeSet &Bytes);
  void dropExposedCopies(const kfe_loop &Loop, const struct kfe_launch &Launch);
  void noteResults(const kfe_loop &Loop, const RangeSet &Written);

  const uint64_t InlineThreshold = inlineThreshold(settings());
  std::mutex Lock;
  /// Guards every kfe_handover. It is separate so that an OpenMP region need
  /// not wait for the device.
  std::mutex HandoverLock;
  /// The one thread whose launches have left anything outside data regions.
  std::atomic<const void *> Owner = nullptr;
  /// Whether the owner's team shares that data, and whether its threads have
  /// run during a launch.
  std::atomic<bool> IsInTeam = false;
  bool IsRacing = false;
  /// How many more calls of kfe_touch the owner may make before the residency
  /// ends, and how many may download before everything is fetched.
  uint64_t TouchBudget = 0, DownloadBudget = 0;
  Chooser Policy;
  PresentTable Present;
  KnownObjects Known;
  /// Results that unseen code may read although they are mapped, since no
  /// `target` region made them; and those that it may not, as the program has
  /// given them up.
  RangeSet Due, Unwanted;
  /// By handle, what the MPI requests of this residency receive.
  std::unordered_map<uint64_t, Range> Requests;
  uint64_t RequestBytes = 0;
  StaleWrites Stale{Present, settings()};
  /// Null while no device is open.
  std::unique_ptr<Offloader> Session;
  /// What the loops launched so far need of a device. No file holds a JIT's.
  std::atomic<uint64_t> NeedsSeen = 0;
  /// Why no loop can use the device any more.
  std::string DeviceProblem;
  /// What the session has, for threads that do not hold the lock.
  std::atomic<bool> HasCopies = false, HasExposedData = false;
  std::atomic<bool> SmallLaunchesMayFollow = false;
  std::once_flag DeviceSettingChecked, FlagsPublished, DeviceKindKnown;
  /// Whether the device has had memory and cores of its own.
  bool IsDiscrete = false;
  bool WarnedOfDevice = false;
  std::atomic<bool> IsExiting = false;
  bool IsChild = false, ChildLacksData = false;
};

Runtime &runtime();
/// Whether that has been called.
inline std::atomic<bool> HasRuntime = false;

/// So that freeing a small block need not enter libkfe.
inline std::atomic<bool> HasHiddenBlocks = false;

/// Has beforeExit() run ahead of every exit handler registered so far.
void closeDeviceAtExit();

} // namespace kfe::runtime

#endif // KFE_RUNTIME_RUNTIME_H
