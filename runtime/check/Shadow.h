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

/// The history of one granule. Six bytes keep the shadow of a byte array, with
/// its values, at seven times the array's size.
struct __attribute__((packed)) Cell {
  /// The tick of the use that later ones are most likely to conflict with.
  uint64_t Time : 44;
  Use Kind : 2;
  bool IsWritten : 1;
  bool WasReadFirst : 1;
};

class Shadow {
public:
  /// Where one range of host memory is shadowed.
  struct View {
    Range Host;
    char *Values = nullptr;
    Cell *Cells = nullptr;
  };

  /// Every access starts and ends on a multiple of 2^Shift bytes.
  Shadow(const RangeSet &Watched, unsigned Shift);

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
