// The steps of one launch: plan it, prove or check it, and run it.

#include "runtime/Offloader.h"
#include "runtime/Locking.h"
#include "runtime/check/Check.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/process/FloatingPoint.h"
#include "runtime/process/Libomp.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

Offloader::Offloader(DeviceInfo Chosen, PresentTable &Present,
                     const KnownObjects &Known)
    : Target(std::move(Chosen), settings()), Built(Target, settings()),
      Data(Target, Present), Tiler(Target, Built), Coverage(Present.Coverage),
      Known(Known) {}

void Offloader::touch(const RangeSet &Host, kfe_touch_kind Kind) {
  const uint64_t Before = Target.bytesDownloaded();
  Data.touch(Host, Kind);
  if (const auto [File, Line, Cause] = ThisThread.Site;
      File && Target.bytesDownloaded() != Before && settings().profiles())
    profile().countFetch({File, Line, Cause},
                         Target.bytesDownloaded() - Before);
  if (Kind != KFE_TOUCH_READ)
    noteWrites(Host);
}

void Offloader::noteWrites(const RangeSet &Bytes) {
  Inspected.forget(Bytes);
  Proven.forget(Bytes);
}

bool Offloader::buildAhead(const kfe_loop &Loop,
                           const struct kfe_launch &Launch, Urgency Need,
                           LoopRecord &Record) try {
  const Job Likely{Loop,
                   Launch,
                   Record,
                   0,
                   std::to_array(Launch.counts),
                   std::vector<JobArray>(Loop.array_count),
                   /*Disjoint=*/true,
                   flushesSubnormals(Loop)};
  chooseVariant(Likely, Target.info(), settings().Schedule, Built, Need);
  return true;
} catch (const NotBuilt &) {
  return false;
} catch (const std::runtime_error &) {
  // The launch itself is going to report that.
  return true;
}

std::shared_ptr<const Inspection>
Offloader::inspect(const kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopRecord &Record, bool &HasRun) {
  auto Fetch = [&](const RangeSet &Bytes) {
    ThisThread.Site.Cause = KFE_FETCH_INSPECTION;
    bool WasStale = Data.hasResultsIn(Bytes);
    // Waiting is all that shared memory needs, and keeps the inspector from
    // racing with a kernel.
    touch(Target.sharesMemory() ? Range::everything() : Bytes, KFE_TOUCH_READ);
    return WasStale;
  };
  auto WindowAt = [&](uint64_t Address) {
    const Range Byte = {Address, Address + 1};
    for (const RangeSet Stale = Data.copies().resultsIn(Range::everything());
         Range Around : Stale.meeting(Byte))
      Fetch(Around);
    const RangeSet Current = RangeSet(Range::everything()) -
                             Data.copies().resultsIn(Range::everything());
    return Current.meets(Byte) ? Current.meeting(Byte).front() : Byte;
  };
  auto Run = [&](std::span<const Range> Windows) {
    HasRun = true;
    uint64_t Start = now();
    std::optional<Inspection> Result = runInspector(Loop, Launch, Windows);
    profile().add({&Record, Inspect, 0, {Start, now() - Start}});
    return Result;
  };
  // The policy counts an inexact loop's inspections, so they must depend on the
  // indices alone, and not on where other loops have run.
  const bool AlwaysHashes =
      !(Loop.flags & KFE_LOOP_EXACT) && !offloadsAtAnyCost(settings());
  return Inspected.get(Loop, Launch, {Fetch, WindowAt, Run, AlwaysHashes});
}

bool Offloader::followsPointers() {
  if (!Target.sharesMemory() || !Target.info().Faults.FollowsHostPointers ||
      Data.hasCopies() || settings().Check)
    return false;
  MappedTwice.update({});
  return MappedTwice.bytes().empty();
}

bool Offloader::flushesSubnormals(const kfe_loop &Loop) {
  return (Loop.flags & KFE_LOOP_COMPUTES_REALS) &&
         subnormalsOnHost() != Subnormals::Kept;
}

void Offloader::checkSubnormals(const kfe_loop &Loop) const {
  if (flushesSubnormals(Loop) && !(Loop.flags & KFE_LOOP_FAST_MATH) &&
      !(Target.info().FlushesAsHost &&
        subnormalsOnHost() == Subnormals::Flushed))
    throw Refusal("the program flushes subnormal numbers to zero, which the "
                  "device may not do alike; compile the loop with -ffast-math, "
                  "or keep subnormal numbers around it");
}

/// Everything that the launch or its launcher touches.
static RangeSet bytesUsed(const Plan &P, const Layout &Whole) {
  RangeSet Used = Whole.Separate | Whole.Pool;
  for (const kfe_access &A : P.Accesses)
    if (has(A, KFE_ACCESS_ON_HOST))
      Used |= boundsOf(A);
  return Used;
}

Offloader::Outcome Offloader::launch(const kfe_loop &Loop,
                                     const struct kfe_launch &Launch,
                                     const Terms &Given, LoopRecord &Record) {
  checkSubnormals(Loop);
  if (Record.Pause.skips())
    throw Refusal::quiet(CheckFails);
  const uint64_t LooseBytes =
      looseRangeLimit(Launch.work, Target.sharesMemory());
  const std::vector<kfe_access> Accesses =
      Known.bound(Loop, Launch, LooseBytes);
  struct kfe_launch Bounded = Launch;
  Bounded.accesses = Accesses.data();
  Outcome Done;
  Plan P = makePlan(
      Loop, Bounded, LooseBytes,
      [&] { return inspect(Loop, Launch, Record, Done.WasInspected); },
      followsPointers());
  Layout Whole(P, P.Whole);
  const RangeSet Used = bytesUsed(P, Whole);
  MappedTwice.update(Used);
  UsedFiles |= P.ReadsAnywhere || MappedTwice.files().meets(Used);
  if (MappedTwice.of(Whole.Written).meets(Used))
    throw Refusal("it writes a file through one mapping and uses it through "
                  "another; use one mapping in the loop");
  checkOtherThreads(P, Whole);
  // KFE_CHECK tests the independence of an annotated loop itself. An OpenMP
  // loop with a conflict may be valid, so it still needs the proof.
  const bool IsCheckedBelow =
      settings().Check && !(Loop.flags & KFE_LOOP_NEEDS_PROOF);
  const Fetcher Fetch = [&](const RangeSet &Host) {
    ThisThread.Site.Cause = KFE_FETCH_PROOF;
    touch(Host, KFE_TOUCH_READ);
  };
  if (!P.Unproven.empty() && !IsCheckedBelow)
    Proven.prove(P, Launch, Given.Repaid, Data.hasCopies(), Fetch);
  if (!P.Unproven.empty() && Done.WasInspected)
    Done.NewlyProven = P.Whole.Count;
  if (settings().Check)
    checkLaunch(P, Launch, Coverage, Data.hasCopies(), Fetch);
  if (Target.info().IsCPU)
    putLibompToSleep();

  const bool Fits = runWithinMemory(P, Whole, Launch, Given.Need, Record);
  if (MappedTwice.bytes().meets(Used))
    touch(MappedTwice.bytes(), KFE_TOUCH_WRITE);
  if (!Target.sharesMemory())
    Done.Copied = Fits ? Whole.Separate | Whole.Pool : RangeSet();
  Done.IsHeld = Target.hasDeferred();
  Done.Written = std::move(Whole.Written);
  return Done;
}
