// Everything that exists only while a device is open.

#ifndef KFE_RUNTIME_OFFLOADER_H
#define KFE_RUNTIME_OFFLOADER_H

#include "runtime/check/Independence.h"
#include "runtime/memory/Aliases.h"
#include "runtime/memory/KnownObjects.h"
#include "runtime/memory/Memory.h"
#include "runtime/tiling/TimeTiler.h"

namespace kfe::runtime {

class Offloader {
public:
  Offloader(DeviceInfo Chosen, PresentTable &Present,
            const KnownObjects &Known);

  /// What a launch may spend before it is queued.
  struct Terms {
    Urgency Need = Urgency::Now;
    /// The work over which a proof is repaid.
    uint64_t Repaid = Prover::AtAnyCost;
  };

  /// What a launch did.
  struct Outcome {
    RangeSet Written;
    /// Its data that is in the device's own memory.
    RangeSet Copied = {};
    /// Whether its inspector ran, and for how many iterations a proof followed.
    bool WasInspected = false;
    uint64_t NewlyProven = 0;
    /// Whether it waits to be tiled with the next launch.
    bool IsHeld = false;
  };

  /// Asks for the kernel that the launch is likely to need. Returns false if
  /// that is not built yet.
  bool buildAhead(const kfe_loop &Loop, const struct kfe_launch &Launch,
                  Urgency Need, LoopRecord &Record);

  /// Queues the loop on the device. If this throws Refusal, NotBuilt or
  /// DeviceError, the host can still run all of the loop.
  Outcome launch(const kfe_loop &Loop, const struct kfe_launch &Launch,
                 const Terms &Given, LoopRecord &Record);

  /// Prepares \p Host for the host's use.
  void touch(const RangeSet &Host, kfe_touch_kind Kind);

  Device Target;
  Programs Built;
  Memory Data;
  /// Set by a launch whose memory is a mapping of a file, or shared.
  bool UsedFiles = false;

private:
  std::shared_ptr<const Inspection> inspect(const kfe_loop &Loop,
                                            const struct kfe_launch &Launch,
                                            LoopRecord &Record, bool &HasRun);
  /// Whether a kernel can read the host's memory anywhere, and get what is
  /// current.
  bool followsPointers();
  void noteWrites(const RangeSet &Bytes);
  static bool flushesSubnormals(const kfe_loop &Loop);
  void checkSubnormals(const kfe_loop &Loop) const;

  // Execution.cpp
  void checkOtherThreads(const Plan &P, const Layout &L) const;
  void runInPieces(const Plan &P, const struct kfe_launch &Launch,
                   LoopRecord &Record, uint64_t &Done);
  /// Returns whether the launch has run in one piece.
  bool runWithinMemory(const Plan &P, const Layout &Whole,
                       const struct kfe_launch &Launch, Urgency Need,
                       LoopRecord &Record);
  uint64_t iterationsPerPiece(const Plan &P, uint64_t Done) const;
  void dispatchWatched(const Job &J, const Choice &Chosen, const Layout &L);
  std::optional<Sweep> sweepOf(const Plan &P, const Layout &L, const Job &J,
                               const kfe_variant &Variant) const;
  void run(const Plan &P, const Layout &L, Slice Part,
           const struct kfe_launch &Launch, Urgency Need, LoopRecord &Record);

  TimeTiler Tiler;
  Inspections Inspected;
  Prover Proven;
  Aliases MappedTwice;
  WriteCoverage &Coverage;
  const KnownObjects &Known;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_OFFLOADER_H
