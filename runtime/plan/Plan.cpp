#include "runtime/plan/Plan.h"
#include "runtime/plan/Overlap.h"
#include "runtime/support/Messages.h"
#include <optional>

using namespace kfe::runtime;

/// Without an inspector, a loose range is worth taking whole up to this size.
constexpr uint64_t MaxLooseBytes = uint64_t(256) << 20;

namespace {

struct Hazard {
  size_t Write, Other;
  Overlap Kind;
};

std::string nameOf(const Plan &P, size_t Access) {
  const char *Name = P.Loop.arrays[P.Accesses[Access].array].name;
  return Name && *Name ? Name : "a pointer";
}

bool isTooLoose(const kfe_access &A, uint64_t Limit) {
  return !has(A, KFE_ACCESS_BOUNDED) ||
         (!has(A, KFE_ACCESS_INSIDE) && boundsOf(A).size() > Limit);
}

void takeBounds(Plan &P, std::shared_ptr<const Inspection> Result) {
  P.Inspected = std::move(Result);
  for (size_t K = 0; K < P.Accesses.size(); ++K) {
    kfe_access &A = P.Accesses[K];
    if (const RangeSet *Spans = P.spansOf(K)) {
      A.begin = Spans->hull().Begin;
      A.end = Spans->hull().End;
      A.flags &= ~(KFE_ACCESS_AFFINE | KFE_ACCESS_CERTAIN);
    } else if (has(A, KFE_ACCESS_INSPECTED)) {
      A.begin = P.Inspected->Bounds[K].begin;
      A.end = P.Inspected->Bounds[K].end;
    } else {
      continue;
    }
    A.flags |= KFE_ACCESS_BOUNDED | KFE_ACCESS_INSIDE;
    if (has(A, KFE_ACCESS_SPECULATED))
      A.flags &= ~KFE_ACCESS_INSIDE;
  }
}

Overlap meet(const Plan &P, size_t First, size_t Second, uint64_t Levels) {
  const RangeSet *Spans = P.spansOf(First), *Others = P.spansOf(Second);
  if (!Spans && !Others)
    return overlap(P.Accesses[First], P.Accesses[Second], Levels);
  if (!Spans)
    return meet(P, Second, First, Levels);
  bool Meets = Others ? Spans->meets(*Others)
                      : Spans->meets(boundsOf(P.Accesses[Second]));
  return Meets ? Overlap::Unknown : Overlap::Independent;
}

/// The harm that the write \p W may do to the access \p O.
Overlap harm(const Plan &P, size_t W, size_t O) {
  const kfe_access &Write = P.Accesses[W], &Other = P.Accesses[O];
  bool SameArray = Write.array == Other.array;
  // The launcher reads before all iterations and writes after them, and the
  // inspector reads before them, so not even one iteration may come between.
  if (has(Write, KFE_ACCESS_ON_HOST))
    return SameArray && has(Other, KFE_ACCESS_ON_HOST) ? Overlap::Independent
                                                       : meet(P, W, O, 0);
  // Within one array, the compiler has seen that the read comes first.
  if (!SameArray && (has(Other, KFE_ACCESS_ON_HOST) ||
                     (P.Inspected && has(Other, KFE_ACCESS_STEERS))))
    return meet(P, W, O, 0);

  // Updates may meet, but stores to two arrays need not store the same value.
  uint64_t MayMeet = KFE_ACCESS_SHARED | (SameArray ? 0 : KFE_ACCESS_READ);
  if (has(Write, MayMeet) && has(Other, MayMeet))
    return Overlap::Independent;
  // Nobody has given their word for the iterations of different loops.
  if (!SameArray || P.Loop.member_count)
    return meet(P, W, O, P.Loop.levels);
  // Within one array, the user's word holds unless it is provably false.
  return isCertain(Write) && isCertain(Other) &&
                 meet(P, W, O, P.Loop.levels) == Overlap::Conflict
             ? Overlap::Conflict
             : Overlap::Independent;
}

std::optional<Hazard> findHazard(const Plan &P) {
  auto IsReal = [&](size_t K) {
    return !has(P.Accesses[K], KFE_ACCESS_OVERWRITES);
  };
  for (size_t W = 0; W < P.Accesses.size(); ++W) {
    if (!writes(P.Accesses[W]) || !IsReal(W))
      continue;
    for (size_t O = 0; O < P.Accesses.size(); ++O)
      if (IsReal(O) && boundsOf(P.Accesses[W]).meets(boundsOf(P.Accesses[O])))
        if (Overlap Kind = harm(P, W, O); Kind != Overlap::Independent)
          return Hazard{W, O, Kind};
  }
  return std::nullopt;
}

std::string explain(const Plan &P, const Hazard &H) {
  std::string Written = quote(nameOf(P, H.Write));
  if (P.Accesses[H.Write].array == P.Accesses[H.Other].array)
    return "one iteration writes an element of " + Written +
           " that another one uses, which is a dependence; write to a separate "
           "array, or make the update '#pragma kfe atomic'";
  return Written + " and " + quote(nameOf(P, H.Other)) +
         " overlap, so that one iteration " +
         (H.Kind == Overlap::Conflict ? "writes" : "may write") +
         " what another one uses; pass arrays that do not overlap";
}

} // namespace

Plan kfe::runtime::makePlan(
    const kfe_loop &Loop, const struct kfe_launch &Launch, uint64_t LooseBytes,
    const std::function<std::shared_ptr<const Inspection>()> &Inspect) {
  Plan P{Loop,
         {0, Launch.counts[0]},
         {Launch.accesses, Launch.accesses + Loop.access_count},
         nullptr};
  if (Loop.inspect && std::ranges::any_of(P.Accesses, [&](const kfe_access &A) {
        return isTooLoose(A, LooseBytes);
      }))
    takeBounds(P, Inspect());

  for (size_t K = 0; K < P.Accesses.size(); ++K)
    if (isTooLoose(P.Accesses[K], std::max(LooseBytes, MaxLooseBytes))) {
      std::string Name = nameOf(P, K);
      bool IsWritten =
          std::ranges::any_of(P.Accesses, [&](const kfe_access &A) {
            return A.array == P.Accesses[K].array && writes(A);
          });
      throw Refusal("the extent of " + quote(Name) +
                    " is unknown; state it with the clause '" +
                    (IsWritten ? "inout(" : "in(") + Name + "[0:count])'");
    }

  std::optional<Hazard> Found = findHazard(P);
  if (Found && Found->Kind == Overlap::Unknown && Loop.inspect &&
      !P.Inspected) {
    takeBounds(P, Inspect());
    Found = findHazard(P);
  }
  if (Found)
    throw Refusal(explain(P, *Found));
  return P;
}
