#include "runtime/check/Check.h"
#include "runtime/check/Rehearsal.h"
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
           "; make the update '#pragma kfe atomic', write to a separate array, "
           "or "
           "remove '#pragma kfe parallel'";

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

/// What is wrong with the launch, or nothing.
static std::string findFault(const Claims &Claimed, bool KnowsValues) {
  std::optional<Violation> Found;
  {
    // Its memory is released before a second one looks for the partner.
    Rehearsal Trial(Claimed, KnowsValues);
    Found = Trial.run();
    for (size_t Array = 0; !Found && Array < Claimed.Arrays.size(); ++Array)
      if (std::optional<uint64_t> Gap = Trial.firstUnwritten(Array))
        return "no iteration writes " +
               elementOf(Claimed, Array, *Gap, elementSize(Claimed, Array)) +
               ", but its section is 'out'; make it 'inout'";
  }
  if (!Found)
    return "";
  return KnowsValues ? explain(Claimed, *Found) : "unconfirmed";
}

/// Whether the loop passes on its addresses alone. That spares the copy, from a
/// device with its own memory, of the data that it only computes with.
static bool passesWithoutValues(const Claims &Claimed, const Fetcher &Fetch) {
  RangeSet Steering;
  for (const kfe_site &Site : Claimed.sites()) {
    if (!Site.steers)
      continue;
    if (Claimed.Arrays[Site.array].IsWatched)
      return false;
    Steering |= Claimed.Arrays[Site.array].Allowed;
  }
  Fetch(Steering);
  return findFault(Claimed, /*KnowsValues=*/false).empty();
}

void kfe::runtime::checkLaunch(const Plan &P, const struct kfe_launch &Launch,
                               bool HasCopies, const Fetcher &Fetch) {
  if (!P.Loop.check)
    return;
  Claims Claimed(P, Launch);
  if (Claimed.areProven() || (HasCopies && passesWithoutValues(Claimed, Fetch)))
    return;
  for (const ArrayClaims &Array : Claimed.Arrays)
    Fetch(Array.Allowed);
  std::string Fault = findFault(Claimed, /*KnowsValues=*/true);
  if (!Fault.empty())
    throw FatalError(place(P.Loop.file, P.Loop.line) + ": KFE_CHECK: " + Fault);
}
