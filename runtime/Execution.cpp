// Runs a planned launch, whole or in pieces, and undoes it where the host has
// to run the loop after all.

#include "runtime/Offloader.h"
#include "runtime/policy/LaunchSize.h"
#include "runtime/support/Errors.h"
#include "runtime/support/Messages.h"
#include "runtime/team/Share.h"
#include "runtime/tiling/Sweeps.h"
#include "runtime/tiling/TiledKernel.h"

using namespace kfe::runtime;

static std::string largestArray(const kfe_loop &Loop, const Layout &L) {
  auto Largest = std::ranges::max_element(
      L.Arrays, {}, [](const Layout::Array &A) { return A.Extent.size(); });
  if (L.Pool.bytes() > Largest->Extent.size())
    return "what it reaches through loaded pointers";
  return quote(Loop.arrays[Largest - L.Arrays.begin()].name);
}

/// Halves the pieces until all of them fit.
uint64_t Offloader::iterationsPerPiece(const Plan &P, uint64_t Done) const {
  const uint64_t Total = P.Whole.Count;
  auto AllFit = [&](uint64_t Count) {
    for (uint64_t First = Done; First < Total; First += Count)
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
  if (!Data.useViews(L) || P.ReadsAnywhere || J.Counts[0] != P.Whole.Count ||
      P.Loop.state_count || !canTimeTile(Variant))
    return std::nullopt;
  return asSweep(P, L, J.Launch.work,
                 std::max<uint64_t>(Variant.kernels->tile[0], 1),
                 Target.info().ComputeUnits);
}

static bool hasOrderMattered(const kfe_loop &Loop,
                             const struct kfe_launch &Launch) {
  for (uint64_t Slot = 0; Loop.order_flags && Slot < Loop.state_count; ++Slot)
    if (Loop.order_flags[Slot] && uint8_t(Launch.state[Slot]) != 0)
      return true;
  return false;
}

/// Whether the host may have to run the loop again, from its old data.
static bool needsSnapshot(const Plan &P) {
  return (P.Loop.flags & KFE_LOOP_MAY_STOP) ||
         ((P.Loop.flags & (KFE_LOOP_TAKES_NAN | KFE_LOOP_HAS_CHECKS)) &&
          !isRepeatable(P));
}

/// A snapshot, or a copy of a counter, would miss what other threads write
/// meanwhile.
void Offloader::checkOtherThreads(const Plan &P, const Layout &L) const {
  if (!(P.Loop.flags & KFE_LOOP_THREADED))
    return;
  bool CopiesCounters =
      (P.Loop.flags & KFE_LOOP_HAS_ATOMICS) && !Data.useViews(L);
  if ((CopiesCounters || needsSnapshot(P)) && othersMayRun())
    throw Refusal(std::string(CopiesCounters
                                  ? "other threads may make its atomic updates"
                                  : "a failed check would undo it, but other "
                                    "threads may write its arrays") +
                  " while it runs; make it a 'for' with no 'nowait'");
}

void Offloader::run(const Plan &P, const Layout &L, Slice Part,
                    const struct kfe_launch &Launch, Urgency Need,
                    LoopRecord &Record) {
  Job J{P.Loop,
        Launch,
        Record,
        Part.First,
        {Part.Count, 1, 1},
        std::vector<JobArray>(L.Arrays.size()),
        L.Disjoint,
        flushesSubnormals(P.Loop),
        P.ReadsAnywhere};
  // The test is dear, and only the GPU shape needs it.
  J.MeetsPointwise = !L.Disjoint &&
                     prefersGPUShape(Target.info(), settings().Schedule) &&
                     meetsOnlyPointwise(P);
  for (uint64_t Level = 1; Level < P.Loop.levels; ++Level)
    J.Counts[Level] = Launch.counts[Level];
  for (size_t I = 0; I < L.Arrays.size(); ++I) {
    Range Extent = L.Arrays[I].Extent;
    J.Arrays[I].ExtentBegin =
        Extent.empty() ? 0 : Extent.Begin - Launch.bases[I];
    J.Arrays[I].ExtentBytes = Extent.size();
    J.Arrays[I].Inside = L.Arrays[I].IsInside;
  }
  Choice Chosen =
      chooseVariant(J, Target.info(), settings().Schedule, Built, Need);
  // The host needs the old values if it has to run the loop again.
  if (Target.info().Faults.CutsLoopsShort)
    touch(L.Written, KFE_TOUCH_READ);
  Data.bind(P, L, J);
  std::unique_ptr<Snapshot> Old = needsSnapshot(P) ? Data.save(L) : nullptr;

  std::optional<Sweep> Pass = sweepOf(P, L, J, Chosen.Variant);
  if (!Pass)
    Target.queueDeferred();

  uint64_t Before = Target.kernelsQueued();
  try {
    if (Pass)
      Tiler.hold(*Pass, J, Chosen);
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
  if (P.ReadsAnywhere)
    Data.noteReadsAnywhere();
  noteWrites(L.Written);
  if (!hasOrderMattered(P.Loop, Launch) || !(Old || isRepeatable(P)))
    return;
  if (Old) {
    touch(L.Written, KFE_TOUCH_WRITE);
    Old->restore(Record);
  }
  if ((P.Loop.flags & KFE_LOOP_HAS_CHECKS) &&
      uint8_t(Launch.state[P.Loop.state_count - 1]) != 0) {
    Record.Pause.wasted();
    throw Refusal::quiet(CheckFails);
  }
  throw Refusal::quiet("a NaN, or zeros of both signs, made a minimum or "
                       "maximum depend on the order of its iterations");
}

/// Goes on from iteration \p Done, and moves that on as pieces finish.
void Offloader::runInPieces(const Plan &P, const struct kfe_launch &Launch,
                            LoopRecord &Record, uint64_t &Done) {
  if (needsSnapshot(P))
    throw Refusal(
        "its data is too large for the device's memory, and a NaN or "
        "a failed check could make it run again; use fmin or fmax, and "
        "make the check in a loop of its own");
  const uint64_t Total = P.Whole.Count, Count = iterationsPerPiece(P, Done);
  while (Done < Total) {
    const Slice Part = {Done, std::min(Count, Total - Done)};
    run(P, Layout(P, Part), Part, Launch, Urgency::Now, Record);
    Done += Part.Count;
  }
}

bool Offloader::runWithinMemory(const Plan &P, const Layout &Whole,
                                const struct kfe_launch &Launch, Urgency Need,
                                LoopRecord &Record) {
  // Each shortage takes a quarter off the device's capacity.
  constexpr unsigned MaxShortages = 24;
  const std::vector State(Launch.state, Launch.state + P.Loop.state_count);
  uint64_t Done = 0;
  try {
    for (unsigned Shortages = 0; Shortages < MaxShortages; ++Shortages) {
      try {
        const bool Fits = Done == 0 && Data.fits(Whole);
        if (Fits)
          run(P, Whole, P.Whole, Launch, Need, Record);
        else
          runInPieces(P, Launch, Record, Done);
        return Fits;
      } catch (const OutOfMemory &) {
        Data.copies().evictAll();
      }
    }
    throw Refusal("the device has no free memory; end other programs that use "
                  "it, or use another KFE_DEVICE");
  } catch (const std::exception &Error) {
    // The memory may be free again by the next launch.
    if (dynamic_cast<const Refusal *>(&Error))
      Target.restoreMemory();
    if (Done != 0 && !isRepeatable(P))
      giveUp(P.Loop, Error);
    if (Done != 0)
      std::ranges::copy(State, Launch.state);
    throw;
  }
}
