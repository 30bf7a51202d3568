// Keeps the host's memory and the device's coherent.

#ifndef KFE_RUNTIME_MEMORY_MEMORY_H
#define KFE_RUNTIME_MEMORY_MEMORY_H

#include "runtime/dispatch/Dispatch.h"
#include "runtime/memory/Mirrors.h"
#include "runtime/memory/Snapshot.h"
#include "runtime/memory/Views.h"

namespace kfe::runtime {

/// A launch works in views of the host's memory if it can, and otherwise in
/// mirrors. A device that shares memory needs mirrors only for a pool that is
/// scattered more widely than one buffer can reach.
class Memory {
public:
  Memory(Device &Target, PresentTable &Present)
      : Target(Target), Present(Present), Shared(Target),
        Copies(Target, Present) {}

  bool fits(const Layout &L) const;

  /// Puts a launch's data on the device, and tells \p J where it is.
  void bind(const Plan &P, const Layout &L, Job &J);
  /// Saves what the kernels of the last bind() may write.
  std::unique_ptr<Snapshot> save(const Layout &L);
  /// Notes that the kernels of the last bind() have been queued.
  void commit(const Layout &L, LoopRecord &For);
  void noteReadsAnywhere() { InUse = Range::everything(); }
  /// Whether the host could redo the launch after some of those kernels ran.
  bool canRedo(const Layout &L) const;

  /// Prepares \p Host for the host's use.
  void touch(const RangeSet &Host, kfe_touch_kind Kind);

  /// The part of \p Host that kernels have surely written in mirrors, and that
  /// the host has not fetched.
  RangeSet sureResultsIn(const RangeSet &Host) const {
    return Copies.sureResultsIn(Host);
  }
  /// Whether the host lacks some result of a launch in \p Host.
  bool hasResultsIn(const RangeSet &Host) const;
  bool hasResults() const { return hasResultsIn(Range::everything()); }
  Mirrors &copies() { return Copies; }
  bool hasCopies() const { return !Copies.empty(); }
  bool useViews(const Layout &L) const {
    return Target.sharesMemory() && Shared.fits(L);
  }

private:
  cl_mem placeholder();
  /// For an array that has no extent, and is read wherever its indices lead.
  void bindToHost(JobArray &Array, uint64_t Flags, uint64_t Base,
                  LoopRecord &For);
  cl_mem table(uint64_t Pool, LoopRecord &For);

  Device &Target;
  PresentTable &Present;
  Views Shared;
  Mirrors Copies;
  /// What the bound launch moves, if it works in mirrors.
  std::optional<Traffic> Moves;
  /// What queued kernels do to the host's memory through views.
  RangeSet InUse, BeingWritten;
  Owned<cl_mem> Placeholder, EmptyTable;
  /// A view from which such arrays count their offsets, and the pool's table
  /// for it.
  Pages AnchorPage;
  Owned<cl_mem> Anchor, AnchorTable;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_MEMORY_H
