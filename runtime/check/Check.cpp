#include "runtime/check/Check.h"
#include "runtime/check/DryRun.h"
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

static std::string elementOf(const Assertions &Asserted, size_t Array,
                             uint64_t Address, uint64_t Size) {
  const kfe_array &Named = Asserted.Loop.arrays[Array];
  if (Named.flags & KFE_ARRAY_POOL)
    return "the element at address " + std::to_string(Address) + " of " +
           quote(Named.name);
  auto Offset = static_cast<int64_t>(Address - Asserted.Launch.bases[Array]);
  return "element " + std::to_string(Offset / static_cast<int64_t>(Size)) +
         " of " + quote(Named.name) + " (byte " + std::to_string(Offset) + ")";
}

static std::string describe(const Assertions &Asserted, const Event &E) {
  const kfe_site &Site = E.Site;
  const char *Verb = Site.flags == KFE_ACCESS_READ ? " reads " : " writes ";
  return iterationOf(E) +
         (Site.flags == KFE_ACCESS_SHARED ? " updates " : Verb) +
         elementOf(Asserted, Site.array, E.Address, Site.size) + " at " +
         place(Site.file, Site.line);
}

static std::string explain(const Assertions &Asserted, const Violation &V) {
  std::string Access = describe(Asserted, V.At);
  if (V.Kind == Violation::Conflict)
    return "the iterations are not independent: " +
           describe(Asserted, DryRun(Asserted).findEarlierAccess(V)) +
           ", and " + Access +
           (Asserted.Loop.flags & KFE_LOOP_THREADED
                ? "; make the update atomic, or write to a separate array"
                : "; make the update '#pragma kfe atomic', write to a separate "
                  "array, or remove '#pragma kfe parallel'");

  return Access +
         (Asserted.Arrays[V.At.Site.array].HasClause
              ? ", outside the stated section; widen the section, or "
                "remove the clause"
              : ", outside the array or its reduction section; correct "
                "the index or the section");
}

/// The size of the elements that the loop writes to \p Array.
static uint64_t elementSize(const Assertions &Asserted, size_t Array) {
  for (const kfe_site &Site : Asserted.sites())
    if (Site.array == Array)
      return Site.size;
  return 1;
}

[[noreturn]] static void report(const Assertions &Asserted,
                                const std::string &Fault) {
  throw FatalError(place(Asserted.Loop.file, Asserted.Loop.line) +
                   ": KFE_CHECK: " + Fault);
}

static void checkOutClauses(const Assertions &Asserted,
                            const DryRun &Finished) {
  for (size_t Array = 0; Array < Asserted.Arrays.size(); ++Array) {
    const RangeSet &Out = Asserted.Arrays[Array].Out;
    WriteCoverage Coverage;
    for (Range Part : Out)
      Coverage.track(Part);
    Coverage.markWritten(Asserted.WrittenOnHost);
    Finished.markWrites(Coverage);
    if (std::optional<uint64_t> Gap = Coverage.firstGapIn(Out.hull()))
      report(Asserted, "no iteration writes " +
                           elementOf(Asserted, Array, *Gap,
                                     elementSize(Asserted, Array)) +
                           ", but its section is 'out'; make it 'inout'");
  }
}

static std::optional<Violation>
dryRun(const Assertions &Asserted, bool KnowsValues, WriteCoverage &Coverage) {
  DryRun Run(Asserted, KnowsValues);
  std::optional<Violation> Found = Run.run();
  if (!Found) {
    checkOutClauses(Asserted, Run);
    Run.markWrites(Coverage);
  }
  return Found;
}

static RangeSet allowedBytes(const Assertions &Asserted) {
  RangeSet All;
  for (const ArrayAssertions &Array : Asserted.Arrays)
    All |= Array.Allowed;
  return All;
}

/// The memory that decides the loop's addresses and branches. A dry run that
/// ignores values needs nothing else, so other data can stay on the device.
static RangeSet addressInputs(const Assertions &Asserted) {
  RangeSet Inputs;
  for (const kfe_site &Site : Asserted.sites()) {
    if (!Site.is_address_input)
      continue;
    if (Asserted.Arrays[Site.array].IsWatched)
      return allowedBytes(Asserted);
    Inputs |= Asserted.Arrays[Site.array].Allowed;
  }
  return Inputs;
}

void kfe::runtime::checkLaunch(const Plan &P, const struct kfe_launch &Launch,
                               WriteCoverage &Coverage, bool HasCopies,
                               const Fetcher &Fetch) {
  Assertions Asserted(P, Launch);
  const bool AllWritesKnown = Asserted.markWrites(Coverage);
  if (P.Loop.member_count && !AllWritesKnown)
    throw Refusal("fused loops have no dry run");
  if (!P.Loop.check || (AllWritesKnown && Asserted.areProven()))
    return;
  Fetch(HasCopies ? addressInputs(Asserted) : allowedBytes(Asserted));
  if (!dryRun(Asserted, /*KnowsValues=*/false, Coverage))
    return;
  Fetch(allowedBytes(Asserted));
  if (std::optional<Violation> Found =
          dryRun(Asserted, /*KnowsValues=*/true, Coverage))
    report(Asserted, explain(Asserted, *Found));
}

std::optional<RangeSet>
kfe::runtime::proveByDryRun(const Plan &P, const struct kfe_launch &Launch,
                            bool HasCopies, const Fetcher &Fetch) {
  if (!P.Loop.check)
    throw Refusal("its iterations may not be independent, and it was compiled "
                  "without the pass 'kfe-add-checks', which could tell");
  Assertions Asserted(P, Launch);
  for (bool KnowsValues : {false, true}) {
    Fetch(HasCopies && !KnowsValues ? addressInputs(Asserted)
                                    : allowedBytes(Asserted));
    DryRun Run(Asserted, KnowsValues);
    std::optional<Violation> Found = Run.run();
    if (Found && KnowsValues)
      throw Refusal(explain(Asserted, *Found));
    if (Found)
      continue;
    // The launcher has read these once, for all iterations.
    for (size_t K : P.Unproven)
      if (const kfe_access &A = P.Accesses[K];
          has(A, KFE_ACCESS_ON_HOST) && Run.hasWritten(boundsOf(A)))
        throw Refusal("one iteration writes an element of " +
                      quote(P.Loop.arrays[A.array].name) +
                      " that all of them read; read it before the loop");
    if (!KnowsValues)
      return addressInputs(Asserted);
  }
  return std::nullopt;
}
