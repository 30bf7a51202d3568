// OpenMP's mapped sections stay on the device while code runs that does not
// tell libkfe what it touches. They are then exposed: that code may have
// written the host's copy, and what it wrote must not be undone by a later
// fetch of older results.
//
// Where a kernel has surely written, the host's copy has no value that a
// program may count on. It is filled with a marker, so that any write shows.
// Elsewhere, mirrors compare it with their shadows.

#ifndef KFE_RUNTIME_MEMORY_EXPOSURE_H
#define KFE_RUNTIME_MEMORY_EXPOSURE_H

#include "runtime/support/Ranges.h"

namespace kfe::runtime {

class Exposure {
public:
  /// \p SureResults are those of \p Copies that only the device has.
  void add(const RangeSet &Copies, const RangeSet &SureResults);
  /// The device no longer has results in \p Host, or they are to win.
  void unmark(const RangeSet &Host) { Marked -= Host; }
  /// It no longer has a copy of \p Host.
  void remove(const RangeSet &Host) {
    Exposed -= Host;
    Marked -= Host;
  }

  const RangeSet &bytes() const { return Exposed; }
  /// The marked part of \p Host that has been written since.
  RangeSet overwrittenIn(const RangeSet &Host) const;

private:
  RangeSet Exposed, Marked;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_MEMORY_EXPOSURE_H
