// Runs a loop on the host, in order and without changing the program's memory,
// until an iteration does what the user has ruled out.

#ifndef KFE_RUNTIME_CHECK_REHEARSAL_H
#define KFE_RUNTIME_CHECK_REHEARSAL_H

#include "runtime/check/Claims.h"
#include "runtime/check/Shadow.h"
#include <optional>

namespace kfe::runtime {

/// One access by one iteration.
struct Event {
  const kfe_site *Site;
  uint64_t Address;
  /// The iteration's number in each parallel loop, outermost first.
  std::vector<uint64_t> Iteration;
};

struct Violation {
  enum Form : uint8_t { Conflict, Outside } Kind;
  Event At;
  /// For a conflict: a byte that both use, and its record before this access.
  uint64_t Byte = 0;
  Cell Before = {};
};

class Rehearsal {
public:
  /// Without \p KnowsValues, every store is taken to change its element.
  explicit Rehearsal(const Claims &Claimed, bool KnowsValues = true);

  std::optional<Violation> run();

  /// Runs a fresh rehearsal as far as the earlier half of \p Conflict. That way
  /// no cell has to hold an iteration's numbers or a source line.
  Event findPartner(const Violation &Conflict);

  /// After run(): the first byte of an `out` section that was not written.
  std::optional<uint64_t> firstUnwritten(size_t Array) const;

  void *access(uint64_t Site, uint64_t Address, const void *Value);
  void beginTrip(uint64_t Depth, uint64_t Trip);

private:
  /// A parallel loop in progress: the ticks at which it and its trip began.
  struct Level {
    uint64_t Began = 1, TripBegan = 1, Trip = 0;
  };

  bool isConcurrent(uint64_t Time, uint64_t Depth) const;
  bool record(Cell &C, Use Kind, bool Stores, uint64_t Depth) const;
  bool findWindow(uint64_t Site, Range Bytes);
  void *stop(Violation::Form Kind, const kfe_site &Site, uint64_t Address);

  const Claims &Claimed;
  const bool KnowsValues;
  Shadow Copy;
  /// For each site, the allowed range that it last touched.
  std::vector<Shadow::View> Windows;
  std::vector<Level> Levels;
  uint64_t Indices[KFE_MAX_LEVELS] = {};
  uint64_t Clock = 0;
  const Violation *Sought = nullptr;
  std::optional<Violation> Found;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_REHEARSAL_H
