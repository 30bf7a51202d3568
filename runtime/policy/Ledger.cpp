#include "runtime/policy/Ledger.h"
#include <algorithm>
#include <cmath>
#include <utility>

using namespace kfe::runtime;

/// The share of the host's time that the device must beat to take a loop, and
/// to keep it. Near a tie the host has fewer costs that nobody sees.
constexpr double ShareToTake = 0.9, ShareToKeep = 0.97;
/// The shares of their time that launches save for a trial: until the other
/// side has run, until it has had a whole trial, and after that.
constexpr double FirstSaving = 1.0 / 4, SecondSaving = 1.0 / 8,
                 LaterSaving = 1.0 / 32;
constexpr unsigned MaxHalvings = 3, TrialLength = 3;
/// No host is this many times faster than its forecast.
constexpr double BestHostSpeed = 4;
/// The device's time between two samples, and the factor by which a sample must
/// be slower than usual to cut that short.
constexpr double ShortestUntimed = 20 * price::Millisecond,
                 LongestUntimed = 1000 * price::Millisecond, Surprise = 1.3;
/// A launch that is timed is not tiled with others, which saves this at least.
constexpr double TiledShare = 0.8, LaunchesPerTiledSample = 64;
/// Charges are averaged over about this many launches.
constexpr double ChargeMemory = 16;

/// A first launch, and any that is disturbed, can only take longer.
double Ledger::Samples::typical() const {
  return *std::min_element(Latest.begin(), Latest.begin() + Count);
}

double Ledger::risk(const Verdict &V) const {
  const double Loss = std::abs(V.gain()), Usually = V.Cost[V.Best];
  if (V.Best == OnDevice && !V.IsKnown[OnHost])
    return Usually;
  if (V.Best == OnHost && !V.IsKnown[OnDevice])
    return Loss + Usually / 2;
  return TrialLength * std::max(Loss, Usually / 16);
}

Verdict Ledger::weigh(const Forecast &F, bool IsMeasured) const {
  Verdict V;
  V.IsKnown = {Times[OnHost].Count != 0, Times[OnDevice].Count != 0};
  V.Cost[OnHost] =
      V.IsKnown[OnHost] ? Times[OnHost].typical() * F.Work : F.Host;
  // What makes the host slower than its forecast will slow the device too.
  const double Correction = V.Cost[OnHost] / std::max(F.Host, 1.0);
  V.InPlace = price::Launch + (V.IsKnown[OnDevice]
                                   ? Times[OnDevice].typical() * F.Work
                                   : (F.Kernel + F.Inspection) * Correction);
  if (IsChained && V.IsKnown[OnDevice])
    V.InPlace *= TiledShare;
  V.Cost[OnDevice] = V.InPlace + (V.IsKnown[OnDevice]
                                      ? Charges / std::max(ChargedLaunches, 1.0)
                                      : F.Copies);
  const double ToBeat =
      V.Cost[OnHost] * (Usual == OnDevice ? ShareToKeep : ShareToTake);
  V.Best = Side(V.Cost[OnDevice] < ToBeat);

  if (V.Best == OnHost)
    V.IsInDoubt = price::Launch + (IsMeasured ? 0 : F.Kernel) < ToBeat;
  else
    V.IsInDoubt = IsMeasured && (V.IsKnown[OnHost] ||
                                 V.Cost[OnDevice] > F.Host / BestHostSpeed);
  // A trial's first launch may have had to load the kernel.
  V.IsTrial = V.IsInDoubt && V.Best == Usual &&
              Savings >= (TrialLaunchesLeft ? -price::LoadingKernel : risk(V));
  return V;
}

double Ledger::saving(const Verdict &V) const {
  if (!V.IsInDoubt)
    return 0;
  if (Times[!V.Best].Count < TrialLength)
    return V.Cost[V.Best] * (V.IsKnown[!V.Best] ? SecondSaving : FirstSaving);
  return V.Cost[V.Best] * LaterSaving / (1 << std::min(Trials, MaxHalvings));
}

void Ledger::book(const Verdict &V, Side Taken) {
  Spent += V.Cost[OnHost];
  if (V.Best == OnDevice)
    Gain += V.gain();
  const bool WasTrying = std::exchange(IsTrying, V.IsTrial && Taken != V.Best);
  if (IsTrying && !TrialLaunchesLeft) {
    TrialLaunchesLeft = TrialLength;
    Rival = V.Cost[V.Best];
    Times[Taken].Count = 0;
    ++Trials;
    if (Taken == OnDevice)
      Charges = ChargedLaunches = 0;
  }
  TrialLaunchesLeft = IsTrying ? TrialLaunchesLeft - 1 : 0;
  if (IsTrying ? !TrialLaunchesLeft : WasTrying)
    Savings = 0;
  if (Taken == V.Best && std::exchange(Usual, V.Best) != V.Best)
    Savings = Trials = 0;
  if (Taken == V.Best)
    Savings += saving(V);

  if (Taken == OnHost)
    return;
  Untimed += V.InPlace;
  TimeOnDevice += V.InPlace;
  if (++ChargedLaunches > ChargeMemory) {
    Charges *= (ChargeMemory - 1) / ChargeMemory;
    ChargedLaunches = ChargeMemory;
  }
}

/// A wait keeps launches from overlapping, and from being tiled together.
bool Ledger::needsTiming(const Verdict &V) const {
  const double Shortest = std::max(
      ShortestUntimed, IsChained ? LaunchesPerTiledSample * V.InPlace : 0);
  return V.IsTrial || Times[OnDevice].Count < TrialLength || IsSuspect ||
         Untimed >=
             std::max(Shortest, std::min(TimeOnDevice / 4, LongestUntimed));
}

void Ledger::addSample(Side Where, double Work, double Time) {
  if (IsTrying && Where != Usual)
    Savings -= std::max(Time - Rival, 0.0);
  if (Where == OnDevice) {
    Time = std::max(Time - price::Launch, Time / 8);
    // One slow launch may be chance, so the next is timed too.
    IsSuspect = Times[OnDevice].Count &&
                Time > Surprise * Times[OnDevice].typical() * Work;
    Untimed = 0;
  }
  auto &[Latest, Count] = Times[Where];
  std::shift_right(Latest.begin(), Latest.end(), 1);
  Latest[0] = Time / Work;
  Count = std::min(Count + 1, Samples::Kept);
}

void Ledger::credit(double Time) {
  Gain += Time;
  Spent += Time;
}

double Ledger::gainInRun() const { return std::max(Gain, LastRunsGain); }

void Ledger::startNextRun() {
  LastRunsGain = std::exchange(Gain, 0);
  TimeOnDevice = Untimed = 0;
}
