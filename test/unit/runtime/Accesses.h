// Builds the accesses that a launcher would.

#ifndef KFE_TEST_UNIT_RUNTIME_ACCESSES_H
#define KFE_TEST_UNIT_RUNTIME_ACCESSES_H

#include "runtime/plan/Access.h"
#include <deque>

constexpr uint64_t Start = 1 << 20;
constexpr uint64_t Read = KFE_ACCESS_READ, Write = KFE_ACCESS_WRITE;

/// An access of \p Size bytes that surely happens, at Start + \p Offset.
inline kfe_access affine(uint64_t Array, uint64_t Flags, int64_t Offset,
                         std::vector<kfe_axis> Axes, uint64_t Size = 4) {
  static std::deque<std::vector<kfe_axis>> Kept;
  uint64_t Origin = Start + Offset, Begin = Origin, End = Origin + Size;
  for (kfe_axis Axis : Axes)
    (Axis.stride < 0 ? Begin : End) += Axis.stride * (Axis.count - 1);
  Flags |= KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE | KFE_ACCESS_AFFINE |
           KFE_ACCESS_CERTAIN;
  Kept.push_back(std::move(Axes));
  return {Array,
          Flags,
          Size,
          Begin,
          End,
          Origin,
          Kept.back().data(),
          Kept.back().size()};
}

inline kfe_access guarded(kfe_access A) {
  A.flags &= ~(KFE_ACCESS_CERTAIN | KFE_ACCESS_INSIDE);
  A.flags |= KFE_ACCESS_INSPECTED;
  return A;
}

#endif // KFE_TEST_UNIT_RUNTIME_ACCESSES_H
