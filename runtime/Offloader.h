// Everything that exists only while a device is open.

#ifndef KFE_RUNTIME_OFFLOADER_H
#define KFE_RUNTIME_OFFLOADER_H

#include "runtime/check/Independence.h"
#include "runtime/memory/Aliases.h"
#include "runtime/memory/KnownObjects.h"
#include "runtime/memory/Memory.h"
#include "runtime/policy/CostAccount.h"
#include "runtime/tiling/TimeTiler.h"
#include <unordered_map>

namespace kfe::runtime {

class Offloader {
public:
  Offloader(DeviceInfo Chosen, PresentTable &Present,
            const KnownObjects &Known);

  /// What a launch did.
  struct Outcome {
    RangeSet Written;
    /// How much of its data is in the device's own memory.
    uint64_t ResidentBytes = 0;
  };

  /// Whether to try launch(). If not, an imported loop is left to libomp.
  bool admit(const kfe_loop &Loop, const struct kfe_launch &Launch);

  /// Queues the loop on the device. If this throws Refusal or DeviceError, the
  /// host can still run all of the loop.
  Outcome launch(const kfe_loop &Loop, const struct kfe_launch &Launch,
                 LoopRecord &Record);

  /// Prepares \p Host for the host's use.
  void touch(const RangeSet &Host, kfe_touch_kind Kind);

  Device Target;
  Programs Built;
  Memory Data;
  /// Set by a launch whose memory is a mapping of a file, or shared.
  bool UsedFiles = false;

private:
  /// Null unless the device competes with libomp for \p Loop.
  CostAccount *accountOf(const kfe_loop &Loop);
  std::shared_ptr<const Inspection> inspect(const kfe_loop &Loop,
                                            const struct kfe_launch &Launch,
                                            LoopRecord &Record);
  /// Whether a kernel can read the host's memory anywhere, and get what is
  /// current.
  bool followsPointers();
  void noteWrites(const RangeSet &Bytes);
  static bool flushesSubnormals(const kfe_loop &Loop);
  void checkSubnormals(const kfe_loop &Loop) const;

  // Execution.cpp
  void checkOtherThreads(const Plan &P, const Layout &L) const;
  void runInPieces(const Plan &P, const struct kfe_launch &Launch,
                   LoopRecord &Record);
  uint64_t iterationsPerPiece(const Plan &P) const;
  void dispatchWatched(const Job &J, const Choice &Chosen, const Layout &L);
  std::optional<Sweep> sweepOf(const Plan &P, const Layout &L, const Job &J,
                               const kfe_variant &Variant) const;
  void run(const Plan &P, const Layout &L, Slice Part,
           const struct kfe_launch &Launch, LoopRecord &Record);

  TimeTiler Tiler;
  Inspections Inspected;
  Prover Proven;
  Aliases MappedTwice;
  WriteCoverage &Coverage;
  const KnownObjects &Known;
  std::unordered_map<const kfe_loop *, CostAccount> Accounts;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_OFFLOADER_H
