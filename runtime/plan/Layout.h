// What a planned launch asks of device memory.

#ifndef KFE_RUNTIME_PLAN_LAYOUT_H
#define KFE_RUNTIME_PLAN_LAYOUT_H

#include "runtime/plan/Plan.h"

namespace kfe::runtime {

/// The host ranges that need a place on the device.
struct Layout {
  Layout(const Plan &P, Slice Part);

  struct Array {
    Range Extent;
    bool IsWritten = false, IsInside = true;
    /// See KFE_ACCESS_IN_PLACE.
    bool IsInPlace = false;
  };
  std::vector<Array> Arrays;
  /// Each range of Separate must be in one buffer, and so must all of Pool.
  RangeSet Separate, Pool;
  /// Everything that may be written.
  RangeSet Written;
  /// No written array overlaps another.
  bool Disjoint = true;
};

/// The bytes that move, where the device has its own memory.
struct Traffic {
  Traffic(const Plan &P, Slice Part);

  /// Must be on the device before the launch.
  RangeSet Needed;
  /// The part of Needed that is surely read, so no other thread is changing it.
  RangeSet SurelyRead;
  RangeSet SurelyWritten, MaybeWritten;
  /// Each write covers whole aligned elements of this size.
  uint64_t Grain = 8;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_LAYOUT_H
