#include "runtime/Chooser.h"
#include "runtime/process/Libomp.h"
#include "runtime/process/Threads.h"
#include "runtime/support/KernelSections.h"
#include "runtime/team/Share.h"
#include <bit>
#include <unistd.h>
#include <utility>
#include <xxhash.h>

using namespace kfe::runtime;

/// A launch that is judged alone must gain this much.
constexpr double LeastPassingGain = 500 * price::Microsecond;
/// Hashing a launch's indices takes about this share of inspecting them.
constexpr double RehashShare = 1.0 / 8;

static bool isMainThread() {
  static thread_local const bool IsMain = gettid() == getpid();
  return IsMain;
}

static bool isExact(const kfe_loop &Loop) {
  return Loop.flags & KFE_LOOP_EXACT;
}

bool Chooser::isMeasured(const kfe_loop &Loop) const {
  return isExact(Loop) && (!(Loop.flags & KFE_LOOP_COMPUTES_REALS) || !Device ||
                           Past->HasExactDevice);
}

void Chooser::load() {
  if (Past)
    return;
  Past = PastRuns::load();
  Measured.Savings = Past->Savings;
  for (const auto &[Key, Kept] : Past->Ledgers)
    Measured.expectGain(Kept.gainInRun());
}

LoopState &Chooser::stateOf(const kfe_loop &Loop, LoopState &Temporary) {
  load();
  return isMeasured(Loop) || isMainThread() ? Loops[&Loop] : Temporary;
}

void Chooser::forget(const kfe_loop &Loop) {
  if (Loops.erase(&Loop))
    stopFollowing();
}

void Chooser::noteOpen(const DeviceInfo &Info, bool SharesMemory) {
  Device = {.Units =
                double(Info.IsCPU ? std::min(Info.ComputeUnits, usableCores())
                                  : Info.ComputeUnits),
            .IsGPU = !Info.IsCPU,
            .HasOwnMemory = !SharesMemory};
  load();
  const bool IsExact = Info.RoundsDivideAndSqrt && Info.KeepsSubnormals &&
                       !Info.Faults.HasFaultyMath;
  HasNews = std::exchange(Past->HasExactDevice, IsExact) != IsExact;
  Measured.noteOpen();
}

/// Until it is open, the device is taken to be the host's own cores.
Machine Chooser::machineFor(const kfe_loop &Loop, const Account &By) const {
  Machine On = By.isOpen() ? *Device : Machine{.Units = double(usableCores())};
  if (!isInParallelRegion())
    On.HostThreads = Loop.flags & KFE_LOOP_THREADED ? libomp::maxThreads() : 1;
  else if (launchesForTeam())
    On.HostThreads = libomp::teamSize();
  else
    On.Units /= libomp::teamSize();
  On.HasWideVectors = __builtin_cpu_supports("avx512f");
  On.HostThreads = std::min<double>(On.HostThreads, usableCores());
  return On;
}

Weighing Chooser::weighIn(Account &By, const kfe_loop &Loop,
                          const struct kfe_launch &Launch, LoopState &State) {
  const Machine On = machineFor(Loop, By);
  // Sizes within a factor of four share a ledger.
  const uint64_t Key =
      std::bit_width(Launch.work) / 2 + 64 * uint64_t(On.HostThreads);
  if (By.IsMeasured && !State.SourceHash) {
    const kfe_variant &Best = Loop.program->variants[0];
    const std::string_view Bundle = bytesOf(*Best.bundle);
    State.SourceHash = XXH3_64bits_withSeed(Bundle.data(), Bundle.size(),
                                            Best.place_in_bundle);
  }
  Ledger &In = By.IsMeasured ? Past->Ledgers[State.SourceHash + Key]
                             : State.Ledgers[Key];
  const Forecast F = forecast(Loop, Launch, State.Found, On);
  return {&State, &By, &In, F, By.decide(In, F, State.HasRunOnDevice)};
}

std::optional<Weighing> Chooser::weigh(const kfe_loop &Loop,
                                       const struct kfe_launch &Launch,
                                       LoopState &State,
                                       const std::function<bool()> &Open) {
  auto WeighIn = [&](Account &By) -> std::optional<Weighing> {
    Weighing W = weighIn(By, Loop, Launch, State);
    if (W.Made.Is != Decision::OpenFirst)
      return W;
    if (!Open())
      return std::nullopt;
    By.noteOpen();
    return weighIn(By, Loop, Launch, State);
  };
  if (!isMeasured(Loop) && !isMainThread()) {
    // Nothing is counted towards opening or building, so both are free.
    Account &By = Passing.emplace(/*IsMeasured=*/false);
    if (weighIn(By, Loop, Launch, State).Expected.Host >= LeastPassingGain)
      By.expectGain(price::OpeningDevice);
    State.HasRunOnDevice = true;
    return WeighIn(By);
  }
  if (!isMeasured(Loop))
    return WeighIn(isExact(Loop) ? InDoubt : Inexact);

  std::optional<Weighing> Counted;
  if ((Loop.flags & KFE_LOOP_COMPUTES_REALS) && !Past->HasExactDevice &&
      isMainThread() && !(Counted = WeighIn(InDoubt)))
    return std::nullopt;
  std::optional<Weighing> W = WeighIn(Measured);
  if (!isMeasured(Loop))
    return Counted ? Counted : weigh(Loop, Launch, State, Open);
  if (Counted)
    InDoubt.book(*Counted->In, Counted->Expected, Counted->Made, OnHost, false);
  return W;
}

void Chooser::book(const Weighing &W, Side Taken) {
  // Its own return to the host is no cost of its launches.
  if (Taken == OnHost && Wake.In == W.In)
    stopFollowing();
  W.By->book(*W.In, W.Expected, W.Made, Taken, W.Loop->HasRunOnDevice);
  W.Loop->HasRunOnDevice |= Taken == OnDevice;
  W.Loop->Work += W.Expected.Work;
  if (W.By->IsMeasured)
    HostTime += W.Made.Weighed.Cost[OnHost];
}

bool Chooser::pulls(const kfe_loop &Loop) const {
  if (isMeasured(Loop))
    return Measured.pull() > 0;
  return isMainThread() && !isExact(Loop) && Inexact.pull() > 0;
}

void Chooser::noteLaunch(const kfe_loop &Loop, const struct kfe_launch &Launch,
                         const LoopState &State, bool IsSmall) {
  if (!std::exchange(Wake.Swept, {}).empty())
    Wake.In->noteChained(true);
  // What comes after a measured launch may differ between runs.
  if (isMeasured(Loop) && Wake.By && !Wake.By->IsMeasured)
    stopFollowing();
  if (isExact(Loop) && Inexact.isOpen() && Device->HasOwnMemory &&
      isMainThread())
    Inexact.assumeLaunch(IsSmall ? Forecast()
                                 : forecast(Loop, Launch, State.Found,
                                            machineFor(Loop, Inexact)));
}

void Chooser::followLaunch(const Weighing &W, const Offloader::Outcome &Done) {
  if (W.Made.Is != Decision::Follows || !Wake.In)
    Wake = {W.By, W.In, {}, {}, {}, 0};
  if (Passing && W.By == &*Passing)
    return stopFollowing();
  Wake.Written |= Done.Written & Done.Copied;
  if (Wake.By->IsMeasured) {
    Wake.Swept = Done.IsHeld ? Done.Written : RangeSet();
    // A clock sees the rest in the next launch.
    return;
  }
  Wake.Read |= Done.Copied;
  Wake.Rehash += W.Expected.Inspection * RehashShare;
}

void Chooser::charge(double Time) {
  if (!Wake.In)
    return;
  Wake.In->charge(Time);
  Wake.By->weakenPull(Time);
}

void Chooser::chargeTouches(uint64_t Count) { charge(Count * price::Touch); }

void Chooser::chargeHostUse(const RangeSet &Host, kfe_touch_kind Kind) {
  if (Wake.Swept.meets(Host))
    noteWait();
  auto Take = [&](RangeSet &OnDevice) -> double {
    if (!OnDevice.meets(Host))
      return 0;
    const uint64_t Bytes = (OnDevice & Host).bytes();
    OnDevice -= Host;
    return Bytes * price::CopiedByte;
  };
  if (const double Back = Take(Wake.Written);
      Back != 0 && Kind != KFE_TOUCH_OVERWRITE)
    charge(Back + price::Launch / 2);
  if (Kind != KFE_TOUCH_READ)
    charge(Take(Wake.Read));
}

void Chooser::noteWait() {
  if (!std::exchange(Wake.Swept, {}).empty())
    Wake.In->noteChained(false);
}

void Chooser::noteEndOfResidency(bool KeepsCopies) {
  if (!KeepsCopies)
    Measured.weakenPull(Measured.pull());
  charge(std::exchange(Wake.Rehash, 0));
}

void Chooser::save() {
  // A shorter program could not repay opening the device.
  if (HostTime < 2 * price::OpeningDevice && !(HasNews && HostTime > 0))
    return;
  Past->Savings = Measured.Savings;
  Past->save();
}
