#include "runtime/check/Assertions.h"
#include "runtime/plan/Overlap.h"

using namespace kfe::runtime;

static bool isOnDevice(const kfe_access &A) {
  return !(A.flags & (KFE_ACCESS_ON_HOST | KFE_ACCESS_OVERWRITES)) &&
         !boundsOf(A).empty();
}

Assertions::Assertions(const Plan &P, const struct kfe_launch &Launch)
    : P(P), Loop(P.Loop), Launch(Launch), Arrays(Loop.array_count) {
  RangeSet Written;
  for (size_t K = 0; K < P.Accesses.size(); ++K) {
    const kfe_access &A = P.Accesses[K];
    RangeSet Bytes = P.spansOf(K) ? *P.spansOf(K) : boundsOf(A);
    if (isOnDevice(A))
      Arrays[A.array].Allowed |= Bytes;
    if (writes(A))
      (has(A, KFE_ACCESS_ON_HOST) ? WrittenOnHost : Written) |= Bytes;
  }
  for (const kfe_section &S :
       std::span(Launch.sections, Launch.section_count)) {
    ArrayAssertions &Array = Arrays[S.array];
    Array.HasClause = true;
    Range Bytes = {S.begin, S.begin + S.bytes};
    Array.Stated |= Bytes;
    if (S.is_out)
      Array.Out |= Bytes;
  }
  for (const kfe_site &Site : sites())
    Arrays[Site.array].Width =
        std::max(Arrays[Site.array].Width, std::min(Site.size, Site.alignment));
  for (ArrayAssertions &Array : Arrays) {
    if (Array.HasClause)
      Array.Allowed = Array.Allowed & Array.Stated;
    Array.IsWatched = Array.Allowed.meets(Written);
  }
}

static bool areIndependent(const Plan &P) {
  for (const kfe_access &Write : P.Accesses)
    for (const kfe_access &Other : P.Accesses)
      if (writes(Write) && isOnDevice(Write) && isOnDevice(Other) &&
          boundsOf(Write).meets(boundsOf(Other)) &&
          !(Write.flags & Other.flags & KFE_ACCESS_SHARED) &&
          overlap(Write, Other, P.Loop.levels) != Overlap::Independent)
        return false;
  return true;
}

bool Assertions::markWrites(WriteCoverage &Coverage) const {
  Coverage.markWritten(WrittenOnHost);
  RangeSet Unsure;
  for (const kfe_access &A : P.Accesses) {
    if (!writes(A) || !isOnDevice(A) || !Coverage.firstGapIn(boundsOf(A)))
      continue;
    if (Footprint Bytes = footprintOf(A, P.Whole); Bytes.IsExact)
      Coverage.markWritten(Bytes.Bytes, Arrays[A.array].Width);
    else
      Unsure |= Bytes.Bytes;
  }
  return std::ranges::none_of(Unsure, [&](Range Part) {
    return Coverage.firstGapIn(Part).has_value();
  });
}

bool Assertions::areProven() const {
  RangeSet Written = WrittenOnHost;
  for (const kfe_access &A : P.Accesses) {
    if (!isOnDevice(A))
      continue;
    const ArrayAssertions &Array = Arrays[A.array];
    // The bounds of an access that is not certain may come from the clause.
    bool Trusts = Array.HasClause || has(A, KFE_ACCESS_SHARED);
    if (Trusts && !(isCertain(A) && Array.Allowed.contains(boundsOf(A))))
      return false;
    if (writes(A) && !Array.Out.empty())
      if (Footprint Bytes = footprintOf(A, P.Whole); Bytes.IsExact)
        Written |= Bytes.Bytes;
  }
  return std::ranges::all_of(Arrays,
                             [&](const ArrayAssertions &Array) {
                               return Written.contains(Array.Out);
                             }) &&
         std::ranges::none_of(sites(),
                              [&](const kfe_site &Site) {
                                return Site.depth != 0 &&
                                       Arrays[Site.array].IsWatched;
                              }) &&
         areIndependent(P);
}
