// Interleaves launches that sweep over the same large arrays, so that each
// finds in the cache what the one before has just left there.

#ifndef KFE_RUNTIME_SUPPORT_WAVEFRONT_H
#define KFE_RUNTIME_SUPPORT_WAVEFRONT_H

#include "runtime/support/Ranges.h"
#include <functional>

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
  uint64_t Count;
  /// How many iterations to run at a time. Slices end at multiples of Grain.
  uint64_t SliceLength, Grain;
  std::function<void(uint64_t First, uint64_t Count)> Run = {};
  uint64_t Done = 0;
};

class Wavefront {
public:
  /// Holds \p Next back. First runs those before it, unless it can follow them.
  void add(Sweep Next);
  /// Runs all that are held. After an exception, it goes on where it stopped.
  void run();
  bool empty() const { return Held.empty(); }

private:
  bool canFollow(const Sweep &Next) const;
  void advance(size_t Position);

  std::vector<Sweep> Held;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_SUPPORT_WAVEFRONT_H
