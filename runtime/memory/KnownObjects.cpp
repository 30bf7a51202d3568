#include "runtime/memory/KnownObjects.h"
#include "runtime/plan/Access.h"
#include "runtime/support/HostMemory.h"

using namespace kfe::runtime;

std::vector<kfe_access> KnownObjects::bound(const kfe_loop &Loop,
                                            const struct kfe_launch &Launch,
                                            uint64_t MaxBytes) const {
  std::vector Accesses(Launch.accesses, Launch.accesses + Loop.access_count);
  for (kfe_access &A : Accesses) {
    if (has(A, KFE_ACCESS_BOUNDED) ||
        (Loop.arrays[A.array].flags & KFE_ARRAY_POOL))
      continue;
    const uint64_t Base = Launch.bases[A.array];
    // A `target` region reaches only what is mapped.
    Range Object =
        Loop.flags & KFE_LOOP_TARGET ? Mapped.reachedFrom(Base) : Range{};
    bool IsWhole = Mapped.ranges().contains(Object);
    // A pointer to the start of a block could also be the end of a neighbour.
    if (auto Found = Hidden.find(Base);
        Object.empty() && Found != Hidden.end() && Found->second.IsOnHeap &&
        heapHasGaps() && Found->second.Bytes.size() <= MaxBytes) {
      Object = Found->second.Bytes;
      IsWhole = true;
    }
    if (Object.empty())
      continue;
    A.begin = Object.Begin;
    A.end = Object.End;
    A.flags |= KFE_ACCESS_BOUNDED | (IsWhole ? KFE_ACCESS_INSIDE : 0);
  }
  return Accesses;
}
