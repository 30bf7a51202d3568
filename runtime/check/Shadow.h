// A private copy of the memory that a loop may write, with a record of who has
// used each piece. Only the pages that are touched cost anything.

#ifndef KFE_RUNTIME_CHECK_SHADOW_H
#define KFE_RUNTIME_CHECK_SHADOW_H

#include "runtime/support/HostMemory.h"

namespace kfe::runtime {

enum class Use : uint8_t {
  None,
  /// Read, or stored to without a change.
  Seen,
  Changed,
  /// Updated atomically, or as part of a reduction.
  Shared
};

/// The history of one granule: the largest unit, up to 8 bytes, that no access
/// splits.
struct History {
  /// The tick of the use that later ones are most likely to conflict with.
  uint64_t Time;
  Use Kind;
  bool IsWritten, WasReadFirst;
};

/// A History in six bytes, which keeps the shadow of a byte array, with its
/// values, at seven times the array's size. The halves are accessed as they are
/// stored, which compilers do not promise of bit-fields.
class __attribute__((packed)) Cell {
public:
  History get() const {
    return {uint64_t(High >> 4) << 32 | Low, Use(High & 3), bool(High & 4),
            bool(High & 8)};
  }
  void set(History H) {
    Low = H.Time;
    High = (H.Time >> 32) << 4 | H.WasReadFirst << 3 | H.IsWritten << 2 |
           unsigned(H.Kind);
  }

private:
  uint32_t Low;
  uint16_t High;
};

class Shadow {
public:
  /// Where one range of host memory is shadowed.
  struct View {
    Range Host;
    char *Values = nullptr;
    Cell *Cells = nullptr;
  };

  /// Every access starts and ends on a multiple of 2^Shift bytes. \p Work
  /// estimates the launch's operations.
  Shadow(const RangeSet &Watched, unsigned Shift, uint64_t Work);

  /// The view from \p Part's start, which must be in one watched range.
  View view(Range Part) const;

  const unsigned Shift;

private:
  RangeSet Regions;
  /// Each region's offset in Values.
  std::vector<uint64_t> Offsets;
  Pages Values, Cells;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHECK_SHADOW_H
