#include "runtime/tiling/Sweeps.h"

using namespace kfe::runtime;

/// Less data than this stays in the cores' own caches without tiling.
constexpr uint64_t FewestBytesPerCore = 1 << 20;
/// Small enough that a slice of every held sweep fits a core's cache.
constexpr uint64_t SliceBytes = 64 << 10;
/// With more, a loop does not wait for memory.
constexpr uint64_t MaxOperationsPerByte = 8;

static SweepAccess sweepAccessOf(const kfe_access &A, uint64_t Count) {
  SweepAccess Fixed{boundsOf(A), 0, boundsOf(A), writes(A)};
  if (!has(A, KFE_ACCESS_AFFINE) || A.axis_count == 0 || A.axes[0].stride <= 0)
    return Fixed;
  __int128 Low = A.origin, High = Low + A.size;
  for (const kfe_axis &Axis : axesOf(A).subspan(1))
    (Axis.stride < 0 ? Low : High) += __int128(Axis.stride) * (Axis.count - 1);
  // A guarded access may formally leave the address space.
  if (Low < 0 || High + __int128(A.axes[0].stride) * Count > INT64_MAX)
    return Fixed;
  return {{uint64_t(Low), uint64_t(High)},
          uint64_t(A.axes[0].stride),
          Fixed.All,
          Fixed.Writes};
}

std::optional<Sweep> kfe::runtime::asSweep(const Plan &P, const Layout &Whole,
                                           uint64_t Work, uint64_t Grain,
                                           uint64_t Cores) {
  const uint64_t Bytes = Whole.Separate.bytes(), Count = P.Whole.Count;
  if (Bytes < FewestBytesPerCore * Cores || !Whole.Pool.empty() ||
      Work / Bytes >= MaxOperationsPerByte || Count < 4 * Cores ||
      Layout(P, {0, Count / 4}).Separate.bytes() > Bytes / 2)
    return std::nullopt;
  uint64_t Length =
      divideUp(divideUp(Count, Bytes / SliceBytes), Grain) * Grain;
  Sweep Found{{}, int64_t(Count), int64_t(Length), Bytes};
  for (const kfe_access &A : P.Accesses)
    if (!(A.flags & (KFE_ACCESS_ON_HOST | KFE_ACCESS_OVERWRITES)))
      Found.Accesses.push_back(sweepAccessOf(A, Count));
  return Found;
}
