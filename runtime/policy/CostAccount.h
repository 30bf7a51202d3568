// Decides whether an imported OpenMP loop should use a device that runs on the
// same cores as libomp's threads. Such a device can only win by better code, so
// its overheads must be small beside the loop.
//
// Each loop has an account, in units of work. A device run earns a share of its
// work, which stands for the expected gain, and pays for its overheads: a wait,
// a hash of indices, an inspection. A loop that cannot pay goes to libomp.
// There it earns a smaller share until it can afford another try, so the tries
// lose at most that share. Only counted events enter, never a clock, so every
// run of a program decides alike.

#ifndef KFE_RUNTIME_POLICY_COSTACCOUNT_H
#define KFE_RUNTIME_POLICY_COSTACCOUNT_H

#include <cstdint>

namespace kfe::runtime {

class CostAccount {
public:
  /// Overheads are multiplied by \p Cores, since all of them idle while one
  /// thread works. A kernel that \p IsFarFaster earns more, and gets its first
  /// inspection free.
  CostAccount(uint64_t Cores, bool IsFarFaster);

  /// Begins a launch, and returns whether it should use the device. \p IsIdle
  /// says that the host has waited for the launch before.
  bool admit(uint64_t LaunchWork, bool IsIdle);

  // The rest are for a launch that has been admitted.

  /// If this is false, the launch goes to libomp after all.
  bool tryPayForInspection();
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
  double RetryBalance = 0, RetryShare;
  /// The launches in a row that were inspected, and whether the last was.
  int InspectionsInARow = 0;
  bool WasInspected = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_POLICY_COSTACCOUNT_H
