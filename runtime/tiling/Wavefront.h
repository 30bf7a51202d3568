// Cuts a series of sweeps over the same arrays into tiles. A core takes a tile
// through all the sweeps, each finding in the cache what the last left there.

#ifndef KFE_RUNTIME_TILING_WAVEFRONT_H
#define KFE_RUNTIME_TILING_WAVEFRONT_H

#include "runtime/support/Ranges.h"
#include <array>

namespace kfe::runtime {

/// Iteration k of a sweep touches at most First.shifted(k * Step) & All.
struct Stream {
  Range First;
  uint64_t Step;
  Range All;
  bool Writes;
};

/// A launch, seen along its outermost level.
struct Sweep {
  std::vector<Stream> Streams;
  int64_t Count;
  /// How many iterations to run at a time.
  int64_t SliceLength;
  uint64_t Bytes = 0;
};

/// The iterations [Begin, End) of a sweep, which run Lag behind the front.
struct Stretch {
  int64_t Begin, End, Lag;
};

/// A stretch of each sweep. The front moves by any fixed step, and at each
/// position the sweeps, in order, run the iterations that it has uncovered.
using Tile = std::vector<Stretch>;

class Wavefront {
public:
  explicit Wavefront(uint64_t Cores) : Cores(int64_t(Cores)) {}

  /// Appends \p Next, unless it cannot follow the others closely. The first
  /// always can.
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

#endif // KFE_RUNTIME_TILING_WAVEFRONT_H
