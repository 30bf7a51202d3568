#include "runtime/plan/Layout.h"
#include <cassert>

using namespace kfe::runtime;

/// An `out` clause describes the whole loop, so a piece of it cannot rely on
/// one.
static bool appliesToDevice(const kfe_access &A, const Plan &P, Slice Part) {
  return !has(A, KFE_ACCESS_ON_HOST) &&
         !(has(A, KFE_ACCESS_OVERWRITES) && Part.Count < P.Whole.Count);
}

static bool isInPlace(const kfe_access &Read, const Plan &P) {
  // A fused loop has other writes too.
  return has(Read, KFE_ACCESS_IN_PLACE | KFE_ACCESS_AFFINE) &&
         P.Loop.member_count == 0 &&
         std::ranges::any_of(P.Accesses,
                             [&](const kfe_access &Write) {
                               return has(Write, KFE_ACCESS_WRITE |
                                                     KFE_ACCESS_AFFINE) &&
                                      Write.origin == Read.origin;
                             }) &&
         repeatsNoElement(Read);
}

Layout::Layout(const Plan &P, Slice Part) : Arrays(P.Loop.array_count) {
  assert(Part.Count != 0 && Part.First + Part.Count <= P.Whole.Count &&
         "a piece must be part of its launch");
  bool PoolIsWritten = false;
  for (size_t K = 0; K < P.Accesses.size(); ++K) {
    const kfe_access &A = P.Accesses[K];
    Range Bounds = boundsOf(A, Part);
    if (Bounds.empty() || !appliesToDevice(A, P, Part))
      continue;
    if (const RangeSet *Spans = P.spansOf(K)) {
      if (writes(A))
        Written |= *Spans;
      PoolIsWritten |= writes(A);
      continue;
    }
    Array &Touched = Arrays[A.array];
    Touched.Extent = Touched.Extent.hull(Bounds);
    Touched.IsInside &= has(A, KFE_ACCESS_INSIDE);
    Touched.IsWritten |= writes(A);
    Touched.IsInPlace = isInPlace(A, P);
    if (writes(A))
      Written |= Bounds;
  }

  if (P.Inspected)
    Pool = P.Inspected->PoolLayout;
  for (const Array &One : Arrays) {
    Disjoint &= !((One.IsWritten || PoolIsWritten) && Pool.meets(One.Extent));
    for (const Array &Other : Arrays)
      Disjoint &= &One == &Other || !One.IsWritten || Other.IsInPlace ||
                  !One.Extent.meets(Other.Extent);
  }

  std::vector<Range> Extents;
  Extents.reserve(Arrays.size());
  for (size_t I = 0; I < Arrays.size(); ++I) {
    if (P.Loop.arrays[I].flags & KFE_ARRAY_POOLED)
      Pool |= Arrays[I].Extent;
    else
      Extents.push_back(Arrays[I].Extent);
  }
  for (Range Merged : RangeSet(std::move(Extents))) {
    if (Pool.meets(Merged))
      Pool |= Merged;
    else
      Separate.append(Merged);
  }
  assert(!Separate.meets(Pool) && "a byte must have one place on the device");
}

Traffic::Traffic(const Plan &P, Slice Part) {
  std::vector<kfe_access> Direct;
  for (size_t K = 0; K < P.Accesses.size(); ++K) {
    const kfe_access &A = P.Accesses[K];
    if (has(A, KFE_ACCESS_WRITE) && !has(A, KFE_ACCESS_ON_HOST))
      Grain = std::min(Grain, has(A, KFE_ACCESS_ALIGNED) ? A.size : 1);
    if (const RangeSet *Spans = P.spansOf(K)) {
      Needed |= *Spans;
      if (writes(A))
        MaybeWritten |= *Spans;
    } else if (appliesToDevice(A, P, Part) && !boundsOf(A).empty()) {
      Direct.push_back(A);
    }
  }
  joinFields(Direct);

  for (const kfe_access &A : Direct) {
    if (has(A, KFE_ACCESS_OVERWRITES)) {
      SurelyWritten |= boundsOf(A);
      continue;
    }
    auto [Bytes, IsExact] = footprintOf(A, Part);
    if (writes(A))
      (IsExact ? SurelyWritten : MaybeWritten) |= Bytes;
    if (!has(A, KFE_ACCESS_READ))
      continue;
    for (const kfe_access &Clause : Direct)
      if (Clause.array == A.array && has(Clause, KFE_ACCESS_OVERWRITES))
        Bytes -= boundsOf(Clause);
    Needed |= Bytes;
    if (IsExact)
      SurelyRead |= Bytes;
  }
  MaybeWritten -= SurelyWritten;
  Needed |= MaybeWritten;
}
