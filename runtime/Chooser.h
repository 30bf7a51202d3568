// The policy's state in a process: which account weighs which launch, and with
// which ledger. The runtime's lock guards it.

#ifndef KFE_RUNTIME_CHOOSER_H
#define KFE_RUNTIME_CHOOSER_H

#include "kfe/transfers.h"
#include "runtime/Offloader.h"
#include "runtime/PastRuns.h"
#include "runtime/device/Builders.h"
#include "runtime/policy/Account.h"
#include "runtime/policy/Backoff.h"
#include "runtime/support/Ranges.h"
#include <unordered_map>

namespace kfe::runtime {

/// What is known of one loop in this run.
struct LoopState {
  bool IsTemporary = false;
  uint64_t Launches = 0, NextLook = 0, Inspections = 0;
  Findings Found = {};
  /// Of all its launches.
  double Work = 0;
  bool HasRunOnDevice = false;
  /// For a fused loop whose members had to be launched one by one.
  Backoff Unfused = {};
  uint64_t SourceHash = 0;
  /// By size, where they are not measured.
  std::map<uint64_t, Ledger> Ledgers = {};
};

/// One launch's way through the policy.
struct Weighing {
  LoopState *Loop;
  Account *By;
  Ledger *In;
  Forecast Expected;
  Decision Made;

  bool needsTiming() const {
    return By->IsMeasured && In->needsTiming(Made.Weighed);
  }
};

class Chooser {
public:
  /// A counted loop has a state only in the main thread. The order of other
  /// threads' launches may differ between runs, so each is judged alone.
  LoopState &stateOf(const kfe_loop &Loop, LoopState &Temporary);
  /// Another loop may have had its address.
  void forget(const kfe_loop &Loop);

  void noteOpen(const DeviceInfo &Info, bool SharesMemory);
  /// Whether a clock may choose the loop's side.
  bool isMeasured(const kfe_loop &Loop) const;

  /// Calls \p Open if the device is worth opening. That returns false if it
  /// fails, and then so does this.
  std::optional<Weighing> weigh(const kfe_loop &Loop,
                                const struct kfe_launch &Launch,
                                LoopState &State,
                                const std::function<bool()> &Open);
  void book(const Weighing &W, Side Taken);

  /// Whether small launches may have to follow their data.
  bool pulls() const { return Measured.pull() > 0 || Inexact.pull() > 0; }
  bool pulls(const kfe_loop &Loop) const;
  /// To be called for every launch, whatever its size, while pulls().
  void noteLaunch(const kfe_loop &Loop, const struct kfe_launch &Launch,
                  const LoopState &State, bool IsSmall);

  // What host code pays after a launch is charged to that launch.

  void followLaunch(const Weighing &W, const Offloader::Outcome &Done);
  void stopFollowing() { Wake = {}; }
  void chargeTouches(uint64_t Count);
  void chargeHostUse(const RangeSet &Host, kfe_touch_kind Kind);
  void noteWait();
  void noteEndOfResidency(bool KeepsCopies);

  /// Keeps the measurements, if the next run could use them.
  void save();

private:
  void load();
  Machine machineFor(const kfe_loop &Loop, const Account &By) const;
  Weighing weighIn(Account &By, const kfe_loop &Loop,
                   const struct kfe_launch &Launch, LoopState &State);
  void charge(double Time);

  Account Measured{/*IsMeasured=*/true},
      Inexact{/*IsMeasured=*/false, Builders::capacity()};
  /// For loops that are exact unless the device's `float` is not IEEE 754's.
  /// Until that is known, this weighs them as well.
  Account InDoubt{/*IsMeasured=*/false};
  /// For one launch of another thread.
  std::optional<Account> Passing;
  std::unordered_map<const kfe_loop *, LoopState> Loops;
  std::optional<PastRuns> Past;
  std::optional<Machine> Device;
  /// Of the measured launches in this run, as if all were on the host.
  double HostTime = 0;
  /// Whether the device is not as the last run has left word.
  bool HasNews = false;

  struct {
    Account *By = nullptr;
    Ledger *In = nullptr;
    /// In the device's own memory.
    RangeSet Read, Written;
    /// What the latest launch writes, if it waits to be tiled with the next.
    RangeSet Swept;
    /// What it takes to see that an inspection still holds.
    double Rehash = 0;
  } Wake;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_CHOOSER_H
