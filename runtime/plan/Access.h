// Which bytes an access touches.

#ifndef KFE_RUNTIME_PLAN_ACCESS_H
#define KFE_RUNTIME_PLAN_ACCESS_H

#include "kfe/abi.h"
#include "runtime/support/Ranges.h"

namespace kfe::runtime {

/// The iterations [First, First + Count) of level 0.
struct Slice {
  uint64_t First, Count;
};

inline bool has(const kfe_access &A, uint64_t Flags) {
  return (A.flags & Flags) == Flags;
}
inline bool writes(const kfe_access &A) {
  return A.flags & (KFE_ACCESS_WRITE | KFE_ACCESS_OVERWRITES);
}
inline bool isCertain(const kfe_access &A) {
  return has(A, KFE_ACCESS_AFFINE | KFE_ACCESS_CERTAIN);
}
inline std::span<const kfe_axis> axesOf(const kfe_access &A) {
  return {A.axes, A.axis_count};
}

/// A bounded access's range, less the first page, where no object is.
inline Range boundsOf(const kfe_access &A) {
  return {std::max<uint64_t>(A.begin, 4096), A.end};
}
Range boundsOf(const kfe_access &A, Slice Part);

/// Whether an affine access's axes surely lead to different bytes.
bool repeatsNoElement(const kfe_access &A);

/// See KFE_ACCESS_MAY_COINCIDE.
bool coincide(const kfe_access &A, const kfe_access &B);

/// Whether \p A surely touches most of the pages within its bounds.
bool touchesMostPages(const kfe_access &A);

struct Footprint {
  RangeSet Bytes;
  /// Whether every one of the bytes is touched.
  bool IsExact;
};

/// The bytes that \p A touches: row by row if they are worth copying that way,
/// and otherwise their hull.
Footprint footprintOf(const kfe_access &A, Slice Part);

/// Joins certain accesses that touch neighbouring fields in step, such as the
/// parts of a complex number, so that together they can be dense.
void joinFields(std::vector<kfe_access> &Accesses);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_ACCESS_H
