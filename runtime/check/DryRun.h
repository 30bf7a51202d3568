// A dry run executes a loop on the host, in order and without changing the
// program's memory, until an iteration violates one of the user's assertions.

#ifndef KFE_RUNTIME_CHECK_DRYRUN_H
#define KFE_RUNTIME_CHECK_DRYRUN_H

#include "runtime/check/Assertions.h"
#include "runtime/check/Checker.h"
#include "runtime/check/Shadow.h"
#include "runtime/support/WriteCoverage.h"
#include <optional>

namespace kfe::runtime {

/// One access by one iteration.
struct Event {
  kfe_site Site;
  uint64_t Address;
  /// The iteration's number in each parallel loop, outermost first.
  std::vector<uint64_t> Iteration;
};

struct Violation {
  enum Form : uint8_t { Conflict, Outside } Kind;
  Event At;
  /// For a conflict: a byte that both use, and its record before this access.
  uint64_t Byte = 0;
  History Before = {};
};

class DryRun final : kfe_checker {
public:
  /// Without \p KnowsValues, every store is taken to change its element. That
  /// is much quicker, but a conflict that it finds may be harmless.
  explicit DryRun(const Assertions &Asserted, bool KnowsValues = true);

  std::optional<Violation> run();

  /// Finds the earlier access of \p Conflict by running up to it; call it
  /// instead of run(). Repeating the work saves storing an iteration's numbers
  /// and a source line in every cell.
  Event findEarlierAccess(const Violation &Conflict);

  /// After run(): marks what was written.
  void markWrites(WriteCoverage &Coverage) const;
  /// After run(): whether any of \p Bytes was written.
  bool hasWritten(Range Bytes) const;

private:
  void *access(uint64_t Number, uint64_t Address, const void *Value) override;
  void beginRun(uint64_t Number, Range Bytes) override;
  void beginTrip(uint64_t Depth, uint64_t Trip) override;

  /// A parallel loop in progress: the ticks at which it and its trip began.
  struct Level {
    uint64_t Began = 1, TripBegan = 1, Trip = 0;
  };

  struct Probe;
  using Watcher = void *(*)(DryRun &, const Probe &, uint64_t Address,
                            const void *Value);

  /// A site, and the allowed range that it last touched.
  struct alignas(128) Probe {
    Shadow::View Window = {};
    /// How many addresses from the window's start an access may begin at.
    uint64_t Starts = 0;
    /// Null if the loop never writes what the site touches.
    Watcher Watch = nullptr;
    kfe_site Site;
    /// The tick of the run that the site's kfe_window is open on.
    uint64_t RunTime = 0;
  };

  bool isConcurrent(uint64_t Time, uint64_t Depth) const;
  bool record(Cell &C, Use Kind, bool Stores, uint64_t Depth) const;
  bool recordRun(const Probe &P, Range Bytes) const;
  bool selectWindow(uint64_t Number, Range Bytes);
  void *moveWindow(uint64_t Number, uint64_t Address, const void *Value);
  template <typename Granule>
  void *watch(const Probe &P, uint64_t Address, const void *Value);
  template <typename Granule, uint64_t Flags>
  static void *watchOne(DryRun &R, const Probe &P, uint64_t Address,
                        const void *Value);
  template <typename Granule>
  static void *watchUpdate(DryRun &R, const Probe &P, uint64_t Address,
                           const void *Value);
  template <typename Granule> Watcher watcherFor(const kfe_site &Site) const;
  void *stop(Violation::Form Kind, const kfe_site &Site, uint64_t Address,
             const Cell *Before = nullptr, uint64_t Byte = 0);

  const Assertions &Asserted;
  const bool KnowsValues;
  Shadow Copy;
  std::vector<Probe> Probes;
  std::vector<kfe_window> Windows;
  std::vector<Level> Levels;
  uint64_t Indices[KFE_MAX_LEVELS] = {};
  uint64_t Clock = 0;
  const Violation *Sought = nullptr;
  std::optional<Violation> Found;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_DRYRUN_H
