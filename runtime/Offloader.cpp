#include "runtime/Offloader.h"
#include "runtime/check/Check.h"
#include "runtime/dispatch/WaveKernel.h"
#include "runtime/plan/Policy.h"
#include "runtime/plan/Sweeps.h"
#include "runtime/support/Libomp.h"
#include "runtime/support/Messages.h"

using namespace kfe::runtime;

/// Beyond this, copying what the pieces share would outweigh any gain.
constexpr uint64_t MaxPieces = 1 << 16;

Offloader::Offloader(DeviceInfo Chosen, Stays &Present)
    : Target(std::move(Chosen), settings()), Built(Target, settings()),
      Data(Target, Present), TimeSteps(Target, Built),
      Promised(Present.Promised) {}

void Offloader::touch(const RangeSet &Host, kfe_touch_kind Kind) {
  Data.touch(Host, Kind);
  if (Kind != KFE_TOUCH_READ)
    Inspected.forget(Host);
}

Ledger *Offloader::ledgerOf(const kfe_loop &Loop) {
  if (!Loop.has_threads || !Target.sharesMemory() ||
      minimumWork(settings()) == 0)
    return nullptr;
  const bool IsFarFaster =
      Loop.program->variants[0].flags & KFE_VARIANT_FAR_FASTER;
  return &Ledgers.try_emplace(&Loop, Target.info().ComputeUnits, IsFarFaster)
              .first->second;
}

bool Offloader::admit(const kfe_loop &Loop, const struct kfe_launch &Launch) {
  Ledger *Account = ledgerOf(Loop);
  return !Account ||
         (canBeatThreads(Loop, Launch, Target.info().ComputeUnits) &&
          !isInParallelRegion() && Account->admit(Launch.work, Target.idle()));
}

std::shared_ptr<const Inspection>
Offloader::inspect(const kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopRecord &Record) {
  Ledger *Account = ledgerOf(Loop);
  auto Fetch = [&](const RangeSet &Bytes) {
    if (Account && Bytes != Range::everything())
      Account->payForReading(Bytes.bytes());
    bool WasStale = Data.hasResultsIn(Bytes);
    // Waiting is all that shared memory needs, and keeps the inspector from
    // racing with a kernel.
    touch(Target.sharesMemory() ? Range::everything() : Bytes, KFE_TOUCH_READ);
    return WasStale;
  };
  auto Run = [&] {
    if (Account && !Account->affordInspection())
      throw NoGain();
    uint64_t Start = now();
    Inspection Result = runInspector(Loop, Launch);
    profile().add({&Record, Inspect, 0, {Start, now() - Start}});
    return Result;
  };
  return Inspected.get(Loop, Launch, {Fetch, Run});
}

static std::string largestArray(const kfe_loop &Loop, const Layout &L) {
  auto Largest = std::ranges::max_element(
      L.Arrays, {}, [](const Layout::Array &A) { return A.Extent.size(); });
  if (L.Pool.bytes() > Largest->Extent.size())
    return "what it reaches through loaded pointers";
  return quote(Loop.arrays[Largest - L.Arrays.begin()].name);
}

/// Halves the pieces until all of them fit.
uint64_t Offloader::iterationsPerPiece(const Plan &P) const {
  const uint64_t Total = P.Whole.Count;
  auto AllFit = [&](uint64_t Count) {
    for (uint64_t First = 0; First < Total; First += Count)
      if (!Data.fits(Layout(P, {First, std::min(Count, Total - First)})))
        return false;
    return true;
  };
  for (uint64_t Count = Total; Count > 1 && Total / Count < MaxPieces;) {
    Count = divideUp(Count, 2);
    if (AllFit(Count))
      return Count;
  }
  throw Refusal(largestArray(P.Loop, Layout(P, {0, 1})) +
                " is too large for the device's memory (" +
                std::to_string(Target.capacity() >> 10) + " KiB, " +
                std::to_string(Target.maxBufferBytes() >> 10) +
                " KiB in one buffer), and does not split along the outer "
                "loop; work on smaller parts, or use another KFE_DEVICE");
}

[[noreturn]] static void giveUp(const kfe_loop &Loop,
                                const std::exception &Cause) {
  throw FatalError(place(Loop.file, Loop.line) +
                   ": this loop failed after it had begun to overwrite its "
                   "data, which is lost: " +
                   Cause.what() + "; KFE_OFFLOAD=off avoids the device");
}

/// As dispatch(), but undoes the job and refuses it if the driver cut a loop.
void Offloader::dispatchWatched(const Job &J, const Choice &Chosen,
                                const Layout &L) {
  const std::vector State(J.Launch.state, J.Launch.state + J.Loop.state_count);
  dispatch(J, Chosen, Target);
  if (!Target.hasCutLoops())
    return;
  std::ranges::copy(State, J.Launch.state);
  touch(L.Written, KFE_TOUCH_OVERWRITE);
  throw Refusal("the driver ends a work-item's loops after 65,535 steps, and "
                "this one needs more; use another KFE_DEVICE");
}

std::optional<Sweep> Offloader::sweepOf(const Plan &P, const Layout &L,
                                        const Job &J,
                                        const kfe_variant &Variant) const {
  if (!Data.useViews(L) || J.Counts[0] != P.Whole.Count || P.Loop.state_count ||
      !canJoinWave(Variant))
    return std::nullopt;
  return asSweep(P, L, J.Launch.work,
                 std::max<uint64_t>(Variant.kernels->tile[0], 1),
                 Target.info().ComputeUnits);
}

void Offloader::run(const Plan &P, const Layout &L, Slice Part,
                    const struct kfe_launch &Launch, LoopRecord &Record) {
  Job J{P.Loop,
        Launch,
        Record,
        Part.First,
        {Part.Count, 1, 1},
        std::vector<JobArray>(L.Arrays.size()),
        L.Disjoint};
  for (uint64_t Level = 1; Level < P.Loop.levels; ++Level)
    J.Counts[Level] = Launch.counts[Level];
  for (size_t I = 0; I < L.Arrays.size(); ++I) {
    Range Extent = L.Arrays[I].Extent;
    J.Arrays[I].ExtentBegin =
        Extent.empty() ? 0 : Extent.Begin - Launch.bases[I];
    J.Arrays[I].ExtentBytes = Extent.size();
    J.Arrays[I].Inside = L.Arrays[I].IsInside;
  }
  Choice Chosen = chooseVariant(J, Target.info(), settings().Schedule, Built);
  // The host needs the old values if it has to run the loop again.
  if (Target.info().Faults.CutsLoopsShort)
    touch(L.Written, KFE_TOUCH_READ);
  Data.bind(P, L, J);

  std::optional<Sweep> Pass = sweepOf(P, L, J, Chosen.Variant);
  if (!Pass)
    Target.catchUp();

  Target.expect(double(Launch.work) * Part.Count / P.Whole.Count);
  uint64_t Before = Target.kernelsQueued();
  try {
    if (Pass)
      TimeSteps.hold(*Pass, J, Chosen);
    else if (Target.info().Faults.CutsLoopsShort)
      dispatchWatched(J, Chosen, L);
    else
      dispatch(J, Chosen, Target);
  } catch (const std::exception &Error) {
    if (!Pass && Target.kernelsQueued() != Before && !Data.canRedo(L))
      giveUp(P.Loop, Error);
    throw;
  }
  Data.commit(L, Record);
  Inspected.forget(L.Written);
}

Offloader::Outcome Offloader::launch(const kfe_loop &Loop,
                                     const struct kfe_launch &Launch,
                                     LoopRecord &Record) {
  Plan P = makePlan(Loop, Launch,
                    looseBytesWorth(Launch.work, Target.sharesMemory()),
                    [&] { return inspect(Loop, Launch, Record); });
  if (settings().Check)
    checkLaunch(P, Launch, Promised, Data.hasCopies(),
                [&](const RangeSet &Host) { touch(Host, KFE_TOUCH_READ); });
  if (Target.info().IsCPU && quietenLibomp())
    if (Ledger *Account = ledgerOf(Loop))
      Account->payForSleep();
  Layout Whole(P, P.Whole);
  if (Data.fits(Whole)) {
    run(P, Whole, P.Whole, Launch, Record);
    return {std::move(Whole.Written),
            Target.sharesMemory()
                ? 0
                : Whole.Separate.bytes() + Whole.Pool.bytes()};
  }

  const uint64_t Total = P.Whole.Count, Count = iterationsPerPiece(P);
  const std::vector State(Launch.state, Launch.state + Loop.state_count);
  for (uint64_t First = 0; First < Total; First += Count) {
    Slice Part = {First, std::min(Count, Total - First)};
    try {
      run(P, Layout(P, Part), Part, Launch, Record);
    } catch (const std::exception &Error) {
      if (First != 0 && !Whole.Written.empty())
        giveUp(Loop, Error);
      std::ranges::copy(State, Launch.state);
      throw;
    }
  }
  return {std::move(Whole.Written), 0};
}
