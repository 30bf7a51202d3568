// The sections that `data` and `enter` keep on the device.

#ifndef KFE_RUNTIME_MEMORY_STAYS_H
#define KFE_RUNTIME_MEMORY_STAYS_H

#include "kfe/transfers.h"
#include "runtime/support/Holes.h"
#include "runtime/support/Ranges.h"
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace kfe::runtime {

struct Stay {
  Range Bytes;
  uint64_t Base, Count;
  std::string Name, Place;
};

/// The runtime's lock must be held, except for findIn().
class Stays {
public:
  /// Returns whether the stay is new. Throws FatalError, as exit() does, if the
  /// section partly overlaps a present one.
  bool enter(const kfe_directive &D, uint64_t Base, Range Section);
  /// Returns the bytes whose stay has ended, if any.
  Range exit(const kfe_directive &D, Range Section);
  void end(Range Bytes);

  /// A stay in \p Block, or one whose array begins where \p Block does. Takes
  /// only a lock of its own: a driver's thread may call this through `free`.
  std::optional<Range> findIn(Range Block) const;

  const Stay &at(uint64_t Address) const;
  const RangeSet &pinned() const { return Pinned; }

  /// Pinned bytes of `out` and `scratch` sections that hold no value on the
  /// host, and so are never uploaded.
  RangeSet Blank;
  /// For KFE_CHECK: those sections, byte by byte.
  Holes Promised;

  /// Notes that the device's results have been copied to \p Bytes.
  void filled(const RangeSet &Bytes) {
    Blank -= Bytes;
    if (OnFilled)
      OnFilled(Bytes);
  }
  std::function<void(const RangeSet &)> OnFilled;

private:
  Stay *containing(const kfe_directive &D, Range Section);

  /// By the end of their bytes.
  std::map<uint64_t, Stay> Table;
  std::multimap<uint64_t, Range> ByBase;
  RangeSet Pinned;
  mutable std::mutex TableLock;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_STAYS_H
