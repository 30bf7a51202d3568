// Whether an imported OpenMP loop should use a device that runs on the same
// cores as libomp's threads. Such a device can only win by better code, so its
// overheads must be small beside the loop.
//
// Each loop has a balance, in units of its work. A device run earns a share of
// its work, and pays for what libkfe did for it: a wait, a hash of indices, an
// inspection. A loop that cannot pay goes to libomp. It earns a smaller share
// there, which bounds what later tries can lose. Only counted events enter, so
// every run of a program decides alike.

#ifndef KFE_RUNTIME_PLAN_LEDGER_H
#define KFE_RUNTIME_PLAN_LEDGER_H

#include <cstdint>

namespace kfe::runtime {

class Ledger {
public:
  /// The time that one thread spends is lost to all \p Cores. A kernel that
  /// \p IsFarFaster earns more, and its first run repays its first inspection.
  Ledger(uint64_t Cores, bool IsFarFaster);

  /// Begins a launch, and returns whether it should use the device. \p IsIdle
  /// says that the host has waited for the launch before.
  bool admit(uint64_t LaunchWork, bool IsIdle);

  // The rest are for a launch that has been admitted.

  /// If this is false, the launch goes to libomp after all.
  bool affordInspection();
  void payForReading(uint64_t Bytes);
  /// For putting libomp's threads to sleep, and waking them later.
  void payForSleep();

private:
  void earn(double Amount);
  double priceOfInspection() const;
  /// The most that the balance can hold.
  double ceiling() const;

  double Cores, Balance, DeviceShare;
  bool HasFreeInspection;
  double Work = 0;
  /// The balance to reach before the next try, and the share of their work that
  /// host runs earn until then.
  double Goal = 0, SavingShare;
  /// The launches in a row that were inspected, and whether the last was.
  int Misses = 0;
  bool WasInspected = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PLAN_LEDGER_H
