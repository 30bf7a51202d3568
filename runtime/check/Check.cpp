#include "runtime/check/Check.h"
#include "runtime/check/Rehearsal.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

static std::string iterationOf(const Event &E) {
  std::string Numbers;
  for (uint64_t Number : E.Iteration)
    Numbers += (Numbers.empty() ? "" : ", ") + std::to_string(Number);
  return "iteration " +
         (E.Iteration.size() > 1 ? "(" + Numbers + ")" : Numbers);
}

static std::string elementOf(const Claims &Claimed, size_t Array,
                             uint64_t Address, uint64_t Size) {
  const kfe_array &Named = Claimed.Loop.arrays[Array];
  if (Named.flags & KFE_ARRAY_POOL)
    return "the element at address " + std::to_string(Address) + " of " +
           quote(Named.name);
  auto Offset = static_cast<int64_t>(Address - Claimed.Launch.bases[Array]);
  return "element " + std::to_string(Offset / static_cast<int64_t>(Size)) +
         " of " + quote(Named.name) + " (byte " + std::to_string(Offset) + ")";
}

static std::string describe(const Claims &Claimed, const Event &E) {
  const kfe_site &Site = E.Site;
  const char *Verb = Site.flags == KFE_ACCESS_READ ? " reads " : " writes ";
  return iterationOf(E) +
         (Site.flags == KFE_ACCESS_SHARED ? " updates " : Verb) +
         elementOf(Claimed, Site.array, E.Address, Site.size) + " at " +
         place(Site.file, Site.line);
}

static std::string explain(const Claims &Claimed, const Violation &V) {
  std::string Access = describe(Claimed, V.At);
  if (V.Kind == Violation::Conflict)
    return "the iterations are not independent: " +
           describe(Claimed, Rehearsal(Claimed).findPartner(V)) + ", and " +
           Access +
           (Claimed.Loop.flags & KFE_LOOP_THREADED
                ? "; make the update atomic, or write to a separate array"
                : "; make the update '#pragma kfe atomic', write to a separate "
                  "array, or remove '#pragma kfe parallel'");

  return Access +
         (Claimed.Arrays[V.At.Site.array].HasClause
              ? ", outside the stated section; widen the section, or "
                "remove the clause"
              : ", outside the array or its reduction section; correct "
                "the index or the section");
}

/// The size of the elements that the loop writes to \p Array.
static uint64_t elementSize(const Claims &Claimed, size_t Array) {
  for (const kfe_site &Site : Claimed.sites())
    if (Site.array == Array)
      return Site.size;
  return 1;
}

[[noreturn]] static void report(const Claims &Claimed,
                                const std::string &Fault) {
  throw FatalError(place(Claimed.Loop.file, Claimed.Loop.line) +
                   ": KFE_CHECK: " + Fault);
}

static void checkOutClauses(const Claims &Claimed, const Rehearsal &Finished) {
  for (size_t Array = 0; Array < Claimed.Arrays.size(); ++Array) {
    const RangeSet &Out = Claimed.Arrays[Array].Out;
    Holes Promised;
    for (Range Part : Out)
      Promised.promise(Part);
    Promised.fill(Claimed.WrittenOnHost);
    Finished.fill(Promised);
    if (std::optional<uint64_t> Gap = Promised.firstIn(Out.hull()))
      report(Claimed,
             "no iteration writes " +
                 elementOf(Claimed, Array, *Gap, elementSize(Claimed, Array)) +
                 ", but its section is 'out'; make it 'inout'");
  }
}

static std::optional<Violation> rehearse(const Claims &Claimed,
                                         bool KnowsValues, Holes &Promised) {
  Rehearsal Trial(Claimed, KnowsValues);
  std::optional<Violation> Found = Trial.run();
  if (!Found) {
    checkOutClauses(Claimed, Trial);
    Trial.fill(Promised);
  }
  return Found;
}

static RangeSet allowedBytes(const Claims &Claimed) {
  RangeSet All;
  for (const ArrayClaims &Array : Claimed.Arrays)
    All |= Array.Allowed;
  return All;
}

/// What decides the loop's addresses. Knowing no more spares the copy, from a
/// device with its own memory, of the data that it only computes with.
static RangeSet steeringBytes(const Claims &Claimed) {
  RangeSet Steering;
  for (const kfe_site &Site : Claimed.sites()) {
    if (!Site.is_address_input)
      continue;
    if (Claimed.Arrays[Site.array].IsWatched)
      return allowedBytes(Claimed);
    Steering |= Claimed.Arrays[Site.array].Allowed;
  }
  return Steering;
}

void kfe::runtime::checkLaunch(const Plan &P, const struct kfe_launch &Launch,
                               Holes &Promised, bool HasCopies,
                               const Fetcher &Fetch) {
  Claims Claimed(P, Launch);
  const bool IsFilled = Claimed.fill(Promised);
  if (P.Loop.member_count && !IsFilled)
    throw Refusal("fused loops cannot be rehearsed");
  if (!P.Loop.check || (IsFilled && Claimed.areProven()))
    return;
  Fetch(HasCopies ? steeringBytes(Claimed) : allowedBytes(Claimed));
  if (!rehearse(Claimed, /*KnowsValues=*/false, Promised))
    return;
  Fetch(allowedBytes(Claimed));
  if (std::optional<Violation> Found =
          rehearse(Claimed, /*KnowsValues=*/true, Promised))
    report(Claimed, explain(Claimed, *Found));
}

void kfe::runtime::proveByRehearsal(const Plan &P,
                                    const struct kfe_launch &Launch,
                                    const Fetcher &Fetch) {
  if (!P.Loop.check)
    throw Refusal("its iterations may not be independent, and it was compiled "
                  "without the pass 'kfe-add-checks', which could tell");
  Claims Claimed(P, Launch);
  Fetch(allowedBytes(Claimed));
  for (bool KnowsValues : {false, true}) {
    Rehearsal Trial(Claimed, KnowsValues);
    std::optional<Violation> Found = Trial.run();
    if (Found && KnowsValues)
      throw Refusal(explain(Claimed, *Found));
    if (Found)
      continue;
    // The launcher has read these once, for all iterations.
    for (size_t K : P.Unproven)
      if (const kfe_access &A = P.Accesses[K];
          has(A, KFE_ACCESS_ON_HOST) && Trial.hasWritten(boundsOf(A)))
        throw Refusal("one iteration writes an element of " +
                      quote(P.Loop.arrays[A.array].name) +
                      " that all of them read; read it before the loop");
    return;
  }
}
