#include "runtime/plan/Plan.h"
#include "runtime/plan/Overlap.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include <cassert>
#include <optional>
#include <ranges>

using namespace kfe::runtime;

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
  assert(P.Inspected && "a trusted inspection must keep its result");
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

/// Whether the write \p W conflicts with the access \p O in a way that keeps
/// the loop off the device.
Overlap hazardBetween(const Plan &P, size_t W, size_t O) {
  const kfe_access &Write = P.Accesses[W], &Other = P.Accesses[O];
  bool SameArray = Write.array == Other.array;
  if (has(Write, KFE_ACCESS_PRIVATE))
    return has(Other, KFE_ACCESS_KNOWS_PRIVATE) ? Overlap::Independent
                                                : meet(P, W, O, 0);
  // The launcher reads before all iterations and writes after them, and the
  // inspector reads before them, so not even one iteration may come between.
  if (has(Write, KFE_ACCESS_ON_HOST))
    return SameArray && has(Other, KFE_ACCESS_ON_HOST) ? Overlap::Independent
                                                       : meet(P, W, O, 0);
  // Within one array, the compiler has seen that the read comes first.
  if (!SameArray && (has(Other, KFE_ACCESS_ON_HOST) ||
                     (P.Inspected && has(Other, KFE_ACCESS_ADDRESS_INPUT))))
    return meet(P, W, O, 0);

  // Atomic updates may overlap. So may shared stores within one array, but
  // stores to two arrays need not store the same value.
  uint64_t MayMeet = KFE_ACCESS_SHARED | (SameArray ? 0 : KFE_ACCESS_READ);
  if (has(Write, MayMeet) && has(Other, MayMeet))
    return Overlap::Independent;
  // A directive asserts nothing about arrays that overlap, or about the
  // iterations of different loops that have been fused.
  if (!SameArray || P.Loop.member_count)
    return meet(P, W, O, P.Loop.levels);
  // OpenMP promises nothing of two iterations that one thread runs.
  if ((P.Loop.flags & KFE_LOOP_NEEDS_PROOF) ||
      (W == O && has(Write, KFE_ACCESS_MAY_COLLIDE)))
    return meet(P, W, O, P.Loop.levels);
  // Within one array, the directive is trusted unless it is provably false.
  return isCertain(Write) && isCertain(Other) &&
                 meet(P, W, O, P.Loop.levels) == Overlap::Conflict
             ? Overlap::Conflict
             : Overlap::Independent;
}

/// Also lists the plan's unproven accesses, if it finds nothing worse.
std::optional<Hazard> findHazard(Plan &P) {
  P.Unproven.clear();
  for (size_t W = 0; W < P.Accesses.size(); ++W) {
    const kfe_access &Write = P.Accesses[W];
    if (!(Write.flags & (KFE_ACCESS_WRITE | KFE_ACCESS_PRIVATE)))
      continue;
    for (size_t O = 0; O < P.Accesses.size(); ++O) {
      const kfe_access &Other = P.Accesses[O];
      if ((Other.flags & (KFE_ACCESS_OVERWRITES | KFE_ACCESS_PRIVATE)) ||
          !boundsOf(Write).meets(boundsOf(Other)))
        continue;
      Overlap Kind = hazardBetween(P, W, O);
      if (Kind == Overlap::Unknown && Write.array == Other.array &&
          !P.Loop.member_count)
        P.Unproven.insert({W, O});
      else if (Kind != Overlap::Independent)
        return Hazard{W, O, Kind};
    }
  }
  return std::nullopt;
}

std::string explain(const Plan &P, const Hazard &H) {
  std::string Written = quote(nameOf(P, H.Write));
  if (has(P.Accesses[H.Write], KFE_ACCESS_PRIVATE))
    return quote(nameOf(P, H.Other)) + " may point into the private array " +
           Written +
           "; use the array's own name, or make the pointer in the "
           "loop's body";
  if (P.Accesses[H.Write].array == P.Accesses[H.Other].array)
    return "one iteration writes an element of " + Written +
           " that another one uses, which is a dependence; write to a separate "
           "array, or make the update " +
           atomicDirective(P.Loop);
  return Written + " and " + quote(nameOf(P, H.Other)) +
         " overlap, so that one iteration " +
         (H.Kind == Overlap::Conflict ? "writes" : "may write") +
         " what another one uses; pass arrays that do not overlap";
}

std::string extentAdvice(const kfe_loop &Loop, const std::string &Name,
                         bool IsWritten) {
  if (!(Loop.flags & KFE_LOOP_THREADED))
    return std::string("state it with the clause '") +
           (IsWritten ? "inout(" : "in(") + Name + "[0:count])'";
  return (Loop.flags & KFE_LOOP_TARGET ? "add" : "use 'target', with") +
         (" the clause 'map(" + Name + "[0:count])'");
}

void refuseConflicts(const Plan &P) {
  for (size_t W = 0; W < P.Accesses.size(); ++W)
    for (size_t O = 0; O < P.Accesses.size(); ++O)
      if (has(P.Accesses[W], KFE_ACCESS_WRITE) && isCertain(P.Accesses[W]) &&
          has(P.Accesses[O], KFE_ACCESS_ADDRESS_INPUT) &&
          isCertain(P.Accesses[O]) &&
          hazardBetween(P, W, O) == Overlap::Conflict)
        throw Refusal(explain(P, {W, O, Overlap::Conflict}));
}

/// Whether the loop is safe wherever its access \p Read leads. It is if the
/// loop writes nothing. Otherwise that takes the user's word, and a kernel that
/// does not count on separate arrays.
bool mayReadAnywhere(const Plan &P, const struct kfe_launch &Launch,
                     const kfe_access &Read) {
  const kfe_loop &Loop = P.Loop;
  auto NeedsDisjoint = [](const kfe_variant &Variant) {
    return (Variant.flags & (KFE_VARIANT_DISJOINT | KFE_VARIANT_POINTWISE)) !=
           0;
  };
  if (writes(Read) || Loop.member_count)
    return false;
  const uint64_t Base = Launch.bases[Read.array];
  const Range Known =
      has(Read, KFE_ACCESS_BOUNDED) ? boundsOf(Read) : Range{Base, Base + 1};
  return std::ranges::all_of(P.Accesses, [&](const kfe_access &A) {
    if (has(A, KFE_ACCESS_PRIVATE) ||
        (Loop.arrays[A.array].flags & KFE_ARRAY_POOLED))
      return false;
    return !writes(A) ||
           (!(Loop.flags & (KFE_LOOP_THREADED | KFE_LOOP_TENTATIVE)) &&
            !(A.flags & (KFE_ACCESS_ON_HOST | KFE_ACCESS_SHARED)) &&
            !Known.meets(boundsOf(A).hull(
                {Launch.bases[A.array], Launch.bases[A.array] + 1})) &&
            std::ranges::none_of(
                std::span(Loop.program->variants, Loop.program->variant_count),
                NeedsDisjoint));
  });
}

} // namespace

Plan kfe::runtime::makePlan(
    const kfe_loop &Loop, const struct kfe_launch &Launch, uint64_t LooseBytes,
    const std::function<std::shared_ptr<const Inspection>()> &Inspect,
    bool FollowsPointers) {
  assert(Loop.levels >= 1 && Loop.levels <= KFE_MAX_LEVELS);
  assert(!std::count(Launch.counts, Launch.counts + Loop.levels, 0) &&
         "an empty loop is not launched");
  Plan P{Loop,
         {0, Launch.counts[0]},
         {Launch.accesses, Launch.accesses + Loop.access_count},
         nullptr};
  auto Loose = P.Accesses | std::views::filter([&](const kfe_access &A) {
                 return isTooLoose(A, LooseBytes);
               });
  if (FollowsPointers && std::ranges::all_of(Loose, [&](const kfe_access &A) {
        return mayReadAnywhere(P, Launch, A);
      })) {
    for (kfe_access &A : Loose) {
      A.flags = KFE_ACCESS_READ | KFE_ACCESS_BOUNDED;
      A.end = A.begin;
      P.ReadsAnywhere = true;
    }
  } else if (Loop.inspect && !Loose.empty()) {
    // Indices that an earlier iteration should have written may lead anywhere.
    refuseConflicts(P);
    takeBounds(P, Inspect());
  }

  for (size_t K = 0; K < P.Accesses.size(); ++K)
    if (isTooLoose(P.Accesses[K], std::max(LooseBytes, MaxLooseBytes))) {
      std::string Name = nameOf(P, K);
      bool IsWritten =
          std::ranges::any_of(P.Accesses, [&](const kfe_access &A) {
            return A.array == P.Accesses[K].array && writes(A);
          });
      throw Refusal("the extent of " + quote(Name) + " is unknown; " +
                    extentAdvice(P.Loop, Name, IsWritten));
    }

  std::optional<Hazard> Found = findHazard(P);
  bool IsInDoubt =
      Found ? Found->Kind == Overlap::Unknown : !P.Unproven.empty();
  if (IsInDoubt && P.ReadsAnywhere)
    return makePlan(Loop, Launch, LooseBytes, Inspect);
  if (IsInDoubt && Loop.inspect && !P.Inspected) {
    takeBounds(P, Inspect());
    Found = findHazard(P);
  }
  if (Found)
    throw Refusal(explain(P, *Found));
  return P;
}

std::string kfe::runtime::atomicDirective(const kfe_loop &Loop) {
  return Loop.flags & KFE_LOOP_THREADED ? "'omp atomic'"
                                        : "'#pragma kfe atomic'";
}

bool kfe::runtime::isRepeatable(const Plan &P) {
  if (P.ReadsAnywhere)
    return std::ranges::none_of(P.Accesses, writes);
  for (size_t W = 0; W < P.Accesses.size(); ++W)
    for (size_t R = 0; R < P.Accesses.size(); ++R)
      if (has(P.Accesses[W], KFE_ACCESS_WRITE) &&
          !has(P.Accesses[W], KFE_ACCESS_ON_HOST) &&
          has(P.Accesses[R], KFE_ACCESS_READ) &&
          meet(P, W, R, 0) != Overlap::Independent)
        return false;
  return true;
}

bool kfe::runtime::meetsOnlyPointwise(const Plan &P) {
  for (size_t W = 0; W < P.Accesses.size(); ++W)
    for (size_t O = 0; O < P.Accesses.size(); ++O) {
      const kfe_access &Write = P.Accesses[W], &Other = P.Accesses[O];
      if (has(Write, KFE_ACCESS_WRITE) && Write.array != Other.array &&
          (Other.flags & (KFE_ACCESS_READ | KFE_ACCESS_WRITE)) &&
          !((Write.flags | Other.flags) & KFE_ACCESS_ON_HOST) &&
          !coincide(Write, Other) && meet(P, W, O, 0) != Overlap::Independent)
        return false;
    }
  return true;
}
