// Cuts a series of sweeps over the same arrays into tiles. A core takes a tile
// through all the sweeps, so each sweep finds in the cache what the one before
// left there.

#ifndef KFE_RUNTIME_TILING_SPLITTILING_H
#define KFE_RUNTIME_TILING_SPLITTILING_H

#include "runtime/support/Ranges.h"
#include <array>

namespace kfe::runtime {

/// Iteration k of a sweep touches at most First.shifted(k * Step) & All.
struct SweepAccess {
  Range First;
  uint64_t Step;
  Range All;
  bool Writes;
};

/// A launch, seen along its outermost level.
struct Sweep {
  std::vector<SweepAccess> Accesses;
  int64_t Count;
  /// How many iterations to run at a time.
  int64_t SliceLength;
  uint64_t Bytes = 0;
};

/// The iterations [Begin, End) of a sweep, which run Lag behind the front.
struct TilePart {
  int64_t Begin, End, Lag;
};

/// One part of each sweep. A wavefront moves through the tile by any fixed
/// step. At each position the sweeps, in order, run the iterations that it has
/// passed.
using Tile = std::vector<TilePart>;

class SplitTiling {
public:
  explicit SplitTiling(uint64_t Cores) : Cores(int64_t(Cores)) {}

  /// Appends \p Next, unless it shares no array with the others or its
  /// dependences on them reach too far. The first sweep is always accepted.
  bool tryAdd(const Sweep &Next);
  void clear() { Members.clear(); }

  /// The tiles of one phase are independent. The second follows the first.
  std::array<std::vector<Tile>, 2> phases() const;

private:
  /// How far the sweep must keep from a tile's beginning, and from its end.
  struct Member : Sweep {
    int64_t Lead = 0, Lag = 0;
  };

  int64_t Cores;
  std::vector<Member> Members;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_TILING_SPLITTILING_H
