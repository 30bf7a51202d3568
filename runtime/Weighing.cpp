// Under `auto`: gathers what the policy needs to know of a launch, carries out
// its decision, and tells it what that has cost.

#include "runtime/Locking.h"
#include "runtime/check/WorkSample.h"
#include "runtime/policy/InspectionCost.h"
#include "runtime/support/Errors.h"

using namespace kfe::runtime;

/// A loop's overlap and work are looked at again after at most so many
/// launches.
constexpr uint64_t LongestLookPeriod = 256;
/// Weighing would slow a host run that is shorter than this, so only one launch
/// in so many is weighed.
constexpr double ShortHostRun = 20 * price::Microsecond;
constexpr uint64_t ShortRunPeriod = 64;
/// Launches that are forecast to take this long may affect other loops' sides.
/// They are never skipped, since a clock must not decide whether they are seen.
constexpr double LargeLaunch = 5 * price::Launch;
/// After this many inspections of the same indices, a hash stands in for them.
constexpr uint64_t FirstInspections = 2;

static void grantSkips(kfe_loop &Loop, uint64_t Count, uint64_t MostWork) {
  std::atomic_ref(Loop.skip_work).store(MostWork, std::memory_order_relaxed);
  std::atomic_ref(Loop.skip_count).store(Count, std::memory_order_relaxed);
}

/// As generated code does while kfe_min_work is not zero.
static bool takeSkip(kfe_loop &Loop, uint64_t Work) {
  const uint64_t Count = std::atomic_ref(Loop.skip_count).load();
  if (Count == 0 || Work >= std::atomic_ref(Loop.skip_work).load())
    return false;
  std::atomic_ref(Loop.skip_count).store(Count - 1);
  return true;
}

static std::string tooSmall(double Work) {
  if (!settings().profiles())
    return "";
  return "it is too small to gain, with about " +
         std::to_string(uint64_t(Work)) +
         " operations; KFE_OFFLOAD=prefer always offloads it";
}

/// Whether it is a `target` region with one thread.
static bool isSequential(const kfe_loop &Loop,
                         const struct kfe_launch &Launch) {
  return (Loop.flags & KFE_LOOP_THREADED) &&
         std::all_of(Launch.counts, Launch.counts + Loop.levels,
                     [](uint64_t Count) { return Count == 1; });
}

/// Does the checks that need neither a device nor an inspector, so that a loop
/// which could never be offloaded gets its warning. Returns whether they show
/// that its iterations can run in any order.
static bool examine(const kfe_loop &Loop, struct kfe_launch Launch,
                    const KnownObjects &Known, Findings &Found) try {
  const uint64_t LooseBytes = looseRangeLimit(Launch.work, true);
  const std::vector<kfe_access> Accesses =
      Known.bound(Loop, Launch, LooseBytes);
  Launch.accesses = Accesses.data();
  const Plan P = makePlan(
      Loop, Launch, LooseBytes,
      []() -> std::shared_ptr<const Inspection> { throw Refusal::quiet(""); },
      /*FollowsPointers=*/true);
  Found.Inspects = false;
  Found.InspectsForCopies = P.ReadsAnywhere;
  if (!P.Unproven.empty())
    Prover().prove(P, Launch, /*Repaid=*/0, false, nullptr);
  return !P.ReadsAnywhere || std::ranges::none_of(P.Accesses, writes);
} catch (const Refusal &Why) {
  if (!Why.IsQuiet)
    throw;
  Found.Inspects = true;
  return false;
}

void Runtime::look(const kfe_loop &Loop, const struct kfe_launch &Launch,
                   LoopState &State) {
  // An exact loop has a clock to correct what its first launch has shown.
  Findings Ignored;
  const bool Learns = State.NextLook == 0 || !(Loop.flags & KFE_LOOP_EXACT);
  const bool AreIndependent =
      examine(Loop, Launch, Known, Learns ? State.Found : Ignored);
  if (Learns && canSampleWork(Loop)) {
    Policy.stopFollowing();
    const HostUse Use = useOf(Loop, Launch);
    if (mayHaveDeviceData())
      prepareForHost(Use.Read | Use.Written, KFE_TOUCH_READ);
    State.Found.RealShare = sampleWork(Loop, Launch, AreIndependent);
  }
  State.NextLook = State.Launches + std::min(State.Launches, LongestLookPeriod);
}

/// Returns false if the kernel is not built yet.
bool Runtime::attempt(kfe_loop &Loop, const struct kfe_launch &Launch,
                      const Weighing &W) {
  const auto &[State, By, In, Expected, Made] = W;
  const bool IsTimed = W.needsTiming();
  if (IsTimed && isOwner())
    wait();
  if (Made.Is != Decision::Follows)
    Policy.stopFollowing();
  const auto &Tallies = profile().recordOf(Loop).Tallies;
  // This clock stands still during builds.
  auto Clock = [&]() -> double { return now() - Tallies[Build].Nanoseconds; };
  const double Start = Clock(), InspectedBefore = Tallies[Inspect].Nanoseconds;
  try {
    const Offloader::Outcome Done = runOnDevice(
        Loop, Launch,
        {Made.Need, uint64_t(std::min(State->Work + Expected.Work, 0x1p62))});
    if (IsTimed)
      wait();
    double Time = Clock() - Start,
           Inspecting = Tallies[Inspect].Nanoseconds - InspectedBefore;
    if (!By->IsMeasured) {
      Inspecting = (Done.WasInspected ? Expected.Inspection : 0) +
                   Done.NewlyProven * price::ProvenIteration;
      Time = price::Launch + Expected.Kernel + Inspecting;
    }
    Policy.book(W, OnDevice);
    // Samples tell the least time, which would hide inspections that recur.
    if (Done.WasInspected && ++State->Inspections > FirstInspections) {
      In->charge(Inspecting);
      Time -= Inspecting;
    }
    if (IsTimed || !By->IsMeasured)
      In->addSample(OnDevice, Expected.Work, Time);
    else
      In->noteUntimed(Time);
    Policy.followLaunch(W, Done);
    return true;
  } catch (const NotBuilt &) {
    return false;
  } catch (const Refusal &) {
    // Such a launch costs the attempt, and then the host's run.
    const double Wasted =
        By->IsMeasured ? Clock() - Start : price::Launch + Expected.Inspection;
    Policy.book(W, OnDevice);
    In->addSample(OnDevice, Expected.Work, Made.Weighed.Cost[OnHost] + Wasted);
    throw;
  }
}

Runtime::Placement Runtime::leaveOnHost(kfe_loop &Loop,
                                        const struct kfe_launch &Launch,
                                        const Weighing &W) {
  Policy.book(W, OnHost);
  Placement Placed;
  if (settings().profiles())
    Placed.Reason = reasonForHost(W.Made, W.By->IsMeasured);
  for (kfe_loop *Member : std::span(Loop.members, Loop.member_count)) {
    grantSkips(*Member, 1, INT64_MAX);
    profile().setHostReason(profile().recordOf(*Member), Placed.Reason);
  }
  if (!W.By->IsMeasured)
    return Placed;
  Placed.Timed = {recordsOf(Loop).back(), W.In, W.Expected.Work};
  const Verdict &V = W.Made.Weighed;
  if (V.IsKnown[OnHost] && V.Cost[OnHost] < ShortHostRun &&
      W.Expected.Host < LargeLaunch)
    grantSkips(Loop, ShortRunPeriod - 1, 2 * Launch.work);
  return Placed;
}

/// Needs the lock. Throws Refusal.
Runtime::Placement Runtime::decide(kfe_loop &Loop,
                                   const struct kfe_launch &Launch,
                                   LoopState &State, bool IsSmall) {
  if (!IsSmall && ++State.Launches >= State.NextLook)
    look(Loop, Launch, State);
  Policy.noteLaunch(Loop, Launch, State, IsSmall);
  const double Work = Launch.work * State.Found.RealShare;
  if (!IsSmall && !(Loop.flags & KFE_LOOP_EXACT) &&
      !isLargeEnough(Loop, std::min(Work, 0x1p62), settings())) {
    IsSmall = true;
    if (!State.IsTemporary)
      grantSkips(Loop, State.NextLook - 1 - State.Launches, Launch.work + 1);
    State.Launches = State.NextLook - 1;
  }
  if (IsSmall && !Policy.pulls(Loop))
    return {.Reason = tooSmall(Work)};

  const std::optional<Weighing> W = Policy.weigh(Loop, Launch, State, [&] {
    open();
    return Session != nullptr;
  });
  if (!W || !DeviceProblem.empty())
    throw Refusal(DeviceProblem);
  if (!IsSmall && W->Expected.Host >= LargeLaunch)
    for (LoopRecord *Each : recordsOf(Loop))
      ++Each->LargeLaunches;
  // Finding that the kernel is missing should not take an inspection.
  const Urgency Need = W->Made.Need;
  const bool MayBeBuilt =
      State.HasRunOnDevice || Need == Urgency::Now ||
      ((W->Made.wantsDevice() || Need != Urgency::None) &&
       Session->buildAhead(Loop, Launch, Need, profile().recordOf(Loop)));
  if (W->Made.wantsDevice() && MayBeBuilt && attempt(Loop, Launch, *W))
    return {.Where = OnDevice};
  return leaveOnHost(Loop, Launch, *W);
}

Runtime::Placement Runtime::weigh(kfe_loop &Loop,
                                  const struct kfe_launch &Launch) {
  const bool IsLarge = isLargeEnough(Loop, Launch.work, settings()) &&
                       !isSequential(Loop, Launch);
  const bool IsSmall = !IsLarge || takeSkip(Loop, Launch.work);
  const char *Obstacle = obstacleFor(Loop);
  // A skipped launch has the reason of the last that was weighed.
  if (IsSmall && (Obstacle || !SmallLaunchesMayFollow))
    return {.Reason = IsLarge ? "" : tooSmall(Launch.work)};
  if (Obstacle)
    throw Refusal(Obstacle);

  ScopedLock Held(*this);
  LoopState Temporary{.IsTemporary = true};
  LoopState &State = Policy.stateOf(Loop, Temporary);
  if (State.Unfused.skips())
    return {};
  try {
    return decide(Loop, Launch, State, IsSmall);
  } catch (Refusal &Why) {
    if (Loop.member_count)
      State.Unfused.wasted();
    Why.IsQuiet |= IsSmall;
    throw;
  }
}

void Runtime::endHostRuns(const LoopRecord *Loop) {
  while (std::optional<HostRun> Run = endHostRun(Loop))
    if (!Run->For) {
      Run->Loop->HostNanoseconds += Run->Time.Duration;
    } else if (!IsChild) {
      ScopedLock Held(*this);
      Run->For->addSample(OnHost, Run->Work, Run->Time.Duration);
    }
}

void Runtime::saveMeasurements() {
  // Another thread may be in the middle of a launch.
  if (std::unique_lock Guard(Lock, std::try_to_lock); Guard && !IsChild)
    Policy.save();
}
