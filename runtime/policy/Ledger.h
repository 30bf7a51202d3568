// What launches of one loop, of about one size, have cost on either side.

#ifndef KFE_RUNTIME_POLICY_LEDGER_H
#define KFE_RUNTIME_POLICY_LEDGER_H

#include "runtime/policy/Forecast.h"
#include <array>

namespace kfe::runtime {

enum Side : uint8_t { OnHost, OnDevice };

/// How the sides compare for one launch.
struct Verdict {
  /// The device's includes what a launch makes host code pay afterwards.
  std::array<double, 2> Cost = {};
  std::array<bool, 2> IsKnown = {};
  /// The device's cost without that, and with its data in place.
  double InPlace = 0;
  Side Best = OnHost;
  /// Whether a look at the other side could change the verdict, and whether
  /// this launch is to take one.
  bool IsInDoubt = false, IsTrial = false;

  double gain() const { return Cost[OnHost] - Cost[OnDevice]; }
  Side wanted() const { return Side(Best != IsTrial); }
};

/// The side that seems slower gets a trial of up to three launches, once the
/// others have saved up for what it may lose. They save a share of their time,
/// which shrinks as trials confirm the verdict.
///
/// It is plain data, so that it can be kept for a program's next run.
class Ledger {
public:
  /// Unless \p IsMeasured, the samples are prices of counted events, and the
  /// host has none.
  Verdict weigh(const Forecast &F, bool IsMeasured) const;
  /// Notes where the launch has gone.
  void book(const Verdict &V, Side Taken);
  /// Whether the launch should be waited for and timed, if the device takes it.
  bool needsTiming(const Verdict &V) const;
  /// A launch that was not timed has kept its thread this long.
  void noteUntimed(double Time) { Untimed += Time; }
  void addSample(Side Where, double Work, double Time);
  /// Host code has paid this for the latest launch on the device.
  void charge(double Time) { Charges += Time; }
  /// Whether nothing has waited for that launch, which can be tiled in time.
  void noteChained(bool Is) { IsChained = Is; }
  /// A launch on the device would have spared other loops this much.
  void credit(double Time);
  void startNextRun();

  /// What a launch adds to savings().
  double saving(const Verdict &V) const;
  double savings() const { return Savings; }
  /// What the device gains, or would, in a run of the program.
  double gainInRun() const;
  /// The host's time for all launches, in all runs.
  double spent() const { return Spent; }

  /// For a counted account: where the loop's build ends in its queue, or 0.
  double BuildEnd = 0;

private:
  /// Times for one operation.
  struct Samples {
    static constexpr unsigned Kept = 8;
    double typical() const;

    std::array<double, Kept> Latest = {};
    unsigned Count = 0;
  };

  double risk(const Verdict &V) const;

  std::array<Samples, 2> Times;
  double Charges = 0, ChargedLaunches = 0;
  double Savings = 0, Spent = 0, Gain = 0, LastRunsGain = 0;
  /// The device's time since its last sample, and in all.
  double Untimed = 0, TimeOnDevice = 0;
  /// What the running trial has to beat.
  double Rival = 0;
  unsigned Trials = 0, TrialLaunchesLeft = 0;
  Side Usual = OnHost;
  bool IsTrying = false, IsChained = false, IsSuspect = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_LEDGER_H
