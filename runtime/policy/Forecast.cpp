#include "runtime/policy/Forecast.h"
#include "kfe/check.h"
#include "runtime/support/Ranges.h"
#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

using namespace kfe::runtime;

/// One core's time for an operation.
constexpr double VectorOperation = 0.05, ScalarOperation = 0.2;
constexpr double InspectedOperation = 0.25;
constexpr double ContendedAtomic = 30, ScatteredAtomic = 6;
/// To fill and fold one work-item's copy of a reduction section.
constexpr double FoldedByte = 0.3;
/// A GPU's compute unit is worth so many cores, and a core so many work-items.
constexpr double CoresPerUnit = 4, ItemsPerCore = 20;
constexpr double SmallestBuild = 300 * price::Millisecond,
                 BuiltCharacter = 25 * price::Microsecond;

/// Whether the host's compiler must keep it scalar, for a sum's order.
static bool isOrderedOnHost(const kfe_loop &Loop) {
  return !(Loop.flags & (KFE_LOOP_EXACT | KFE_LOOP_FAST_MATH));
}

/// A kernel's speed on one core, over that of the host's own code.
static double speedOnCore(const kfe_loop &Loop, const kfe_variant &Variant,
                          const Machine &On) {
  if (Variant.flags & KFE_VARIANT_MAY_LOSE)
    return 0.4;
  if (Variant.flags & KFE_VARIANT_POWERS)
    return On.HasWideVectors ? 1.5 : 0.8;
  if (Variant.flags & KFE_VARIANT_FAR_FASTER)
    return 3;
  if (Variant.flags & KFE_VARIANT_FASTER)
    return isOrderedOnHost(Loop) ? 1.5 : 1;
  return 0.9;
}

namespace {
struct Bytes {
  double Read = 0, Written = 0, Reduced = 0;
};
} // namespace

static Bytes bytesOf(const kfe_loop &Loop, const struct kfe_launch &Launch,
                     double Work) {
  RangeSet Read, Written, Reduced;
  double Unbounded = 0;
  for (const kfe_access &A : std::span(Launch.accesses, Loop.access_count)) {
    // A range may be far longer than what the loop can touch of it.
    const Range Extent = {A.begin, A.end};
    if (!(A.flags & KFE_ACCESS_BOUNDED) ||
        (!(A.flags & KFE_ACCESS_INSIDE) && Extent.size() > 8 * Work))
      Unbounded = Work;
    else if (A.flags & KFE_ACCESS_SHARED)
      Reduced |= Extent;
    else
      (A.flags & KFE_ACCESS_WRITE ? Written : Read) |= Extent;
  }
  return {Unbounded + double(Read.bytes()), double(Written.bytes()),
          double(Reduced.bytes())};
}

static bool makesCopies(const kfe_variant &Variant) {
  const kfe_kernel &First = *Variant.kernels;
  return std::ranges::any_of(
      std::span(First.parameters, First.parameter_count),
      [](const kfe_parameter &P) { return P.kind == KFE_PARAM_COPIES; });
}

Forecast kfe::runtime::forecast(const kfe_loop &Loop,
                                const struct kfe_launch &Launch,
                                const Findings &Found, const Machine &On) {
  const kfe_variant &ForCPU = Loop.program->variants[0];
  const double Estimate = std::max<double>(Launch.work, 1),
               Work = Estimate * Found.RealShare;
  double Iterations = 1, Tiles = 1;
  for (uint64_t Level = 0; Level < Loop.levels; ++Level) {
    Iterations *= Launch.counts[Level];
    Tiles *= divideUp(Launch.counts[Level],
                      std::max<uint64_t>(ForCPU.kernels->tile[Level], 1));
  }
  const bool IsScalar = isOrderedOnHost(Loop) ||
                        (ForCPU.flags & KFE_VARIANT_FAR_FASTER) ||
                        (Loop.check && Loop.check->counts_work);
  const double OnOneCore =
      Work * (IsScalar ? ScalarOperation : VectorOperation);

  Forecast F{.Work = Estimate};
  F.Host = OnOneCore / std::min(On.HostThreads, Iterations);
  F.Kernel =
      OnOneCore /
      (On.IsGPU ? std::min(On.Units * CoresPerUnit, Iterations / ItemsPerCore)
                : std::min(On.Units, Tiles) * speedOnCore(Loop, ForCPU, On));
  const bool Folds = makesCopies(ForCPU);
  if (Folds || On.HasOwnMemory) {
    const auto [Read, Written, Reduced] = bytesOf(Loop, Launch, Work);
    // A variant with a limit on its copies has an atomic alternative.
    if (Folds)
      F.Kernel += std::min(Reduced * FoldedByte,
                           ForCPU.max_copy_bytes
                               ? Iterations * ScatteredAtomic / On.Units
                               : INFINITY);
    if (On.HasOwnMemory)
      F.Copies = (Read + Written + 2 * Reduced) * price::CopiedByte;
  }
  if ((Loop.flags & KFE_LOOP_HAS_ATOMICS) && !ForCPU.max_copy_bytes) {
    const double Atomics = Iterations * ContendedAtomic;
    if (On.IsGPU || !(ForCPU.flags & KFE_VARIANT_RESERVES))
      F.Kernel += On.IsGPU ? Atomics / On.Units : Atomics;
    // On the host only OpenMP's threads need them.
    F.Host += On.HostThreads > 1 ? Atomics : 0;
  }
  if (Found.Inspects || (Found.InspectsForCopies && On.HasOwnMemory))
    F.Inspection = Work * InspectedOperation * Loop.inspector_percent / 100;
  F.Build = SmallestBuild + BuiltCharacter * ForCPU.source_bytes;
  return F;
}
