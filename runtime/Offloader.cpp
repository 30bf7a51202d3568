// The steps of one launch: admit it, plan it, prove or check it, and run it.

#include "runtime/Offloader.h"
#include "runtime/Locking.h"
#include "runtime/check/Check.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/policy/OpenMP.h"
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

CostAccount *Offloader::accountOf(const kfe_loop &Loop) {
  if (!(Loop.flags & KFE_LOOP_THREADED) || !Target.sharesMemory() ||
      offloadsAtAnyCost(settings()))
    return nullptr;
  const bool IsFarFaster =
      Loop.program->variants[0].flags & KFE_VARIANT_FAR_FASTER;
  return &Accounts.try_emplace(&Loop, Target.info().ComputeUnits, IsFarFaster)
              .first->second;
}

bool Offloader::admit(const kfe_loop &Loop, const struct kfe_launch &Launch) {
  CostAccount *Account = accountOf(Loop);
  return !Account ||
         (canBeatThreads(Loop, Launch, Target.info().ComputeUnits) &&
          !isInParallelRegion() && Account->admit(Launch.work, Target.idle()));
}

std::shared_ptr<const Inspection>
Offloader::inspect(const kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopRecord &Record) {
  CostAccount *Account = accountOf(Loop);
  auto Fetch = [&](const RangeSet &Bytes) {
    if (Account && Bytes != Range::everything())
      Account->payForReading(Bytes.bytes());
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
    if (Account && !Account->tryPayForInspection())
      throw noGain();
    uint64_t Start = now();
    std::optional<Inspection> Result = runInspector(Loop, Launch, Windows);
    profile().add({&Record, Inspect, 0, {Start, now() - Start}});
    return Result;
  };
  return Inspected.get(Loop, Launch, {Fetch, WindowAt, Run});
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
                                     LoopRecord &Record) {
  checkSubnormals(Loop);
  if (Record.Pause.skips())
    throw Refusal::quiet(CheckFails);
  const uint64_t LooseBytes =
      looseRangeLimit(Launch.work, Target.sharesMemory());
  const std::vector<kfe_access> Accesses =
      Known.bound(Loop, Launch, LooseBytes);
  struct kfe_launch Bounded = Launch;
  Bounded.accesses = Accesses.data();
  Plan P = makePlan(
      Loop, Bounded, LooseBytes, [&] { return inspect(Loop, Launch, Record); },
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
    Proven.prove(P, Launch, offloadsAtAnyCost(settings()), Data.hasCopies(),
                 Fetch);
  if (settings().Check)
    checkLaunch(P, Launch, Coverage, Data.hasCopies(), Fetch);
  if (Target.info().IsCPU && putLibompToSleep())
    if (CostAccount *Account = accountOf(Loop))
      Account->payForSleep();

  const bool Fits = Data.fits(Whole);
  if (Fits)
    run(P, Whole, P.Whole, Launch, Record);
  else
    runInPieces(P, Launch, Record);
  if (MappedTwice.bytes().meets(Used))
    touch(MappedTwice.bytes(), KFE_TOUCH_WRITE);
  return {std::move(Whole.Written),
          Fits && !Target.sharesMemory()
              ? Whole.Separate.bytes() + Whole.Pool.bytes()
              : 0};
}
