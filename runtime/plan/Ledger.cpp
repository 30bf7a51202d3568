#include "runtime/plan/Ledger.h"
#include <algorithm>
#include <cmath>
#include <utility>

using namespace kfe::runtime;

// Prices are in units of work. One core does a unit in about 35 ps, if the loop
// is a cheap one that vectorises.
constexpr double Microsecond = 30'000;
constexpr double QueuedLaunch = 16 * Microsecond;
/// For the device, or for libomp's threads to fall asleep and wake again.
constexpr double Wait = 32 * Microsecond;
constexpr double HashedByte = 2;
/// What a loop may spend before it has earned anything, and may keep.
constexpr double Allowance = 2000 * Microsecond;

/// What a run earns, as a share of its work.
constexpr double UsualShare = 1.0 / 8, FarFasterShare = 1.0 / 2,
                 HostShare = 1.0 / 32;
/// Each time that a loop runs out, its runs on the host earn this much less.
constexpr double Setback = 1.0 / 4, LowestHostShare = HostShare / 256;

Ledger::Ledger(uint64_t Cores, bool IsFarFaster)
    : Cores(Cores), Balance(Allowance * Cores),
      DeviceShare(IsFarFaster ? FarFasterShare : UsualShare),
      HasFreeInspection(IsFarFaster), SavingShare(HostShare) {}

/// A result is kept from the second inspection at the latest. Indices that
/// still change after that are tried ever more rarely.
double Ledger::priceOfInspection() const {
  constexpr int MaxDoublings = 32;
  return std::ldexp(Work * Cores, std::clamp(Misses - 1, 0, MaxDoublings));
}

double Ledger::ceiling() const {
  return Allowance * Cores + priceOfInspection();
}

void Ledger::earn(double Amount) {
  Balance = std::min(Balance + Amount, ceiling());
}

bool Ledger::admit(uint64_t LaunchWork, bool IsIdle) {
  Work = LaunchWork;
  if (Goal > 0 && Balance < std::min(Goal, ceiling())) {
    earn(Work * SavingShare);
    return false;
  }
  const double Gain =
      Work * DeviceShare - (IsIdle ? Wait : QueuedLaunch) * Cores;
  if (Balance + Gain < 0) {
    // Changing sides costs a wait, so it saves up for many launches.
    Goal = Allowance * Cores;
    SavingShare = std::max(SavingShare * Setback, LowestHostShare);
    return false;
  }
  Goal = 0;
  if (!WasInspected)
    Misses = 0;
  WasInspected = false;
  earn(Gain);
  return true;
}

bool Ledger::affordInspection() {
  if (WasInspected)
    return true;
  WasInspected = true;
  const double Price =
      std::exchange(HasFreeInspection, false) ? 0 : priceOfInspection();
  if (Balance < Price) {
    // It has been paid for a run on the device, but goes to the host.
    Balance -= Work * (DeviceShare - HostShare);
    Goal = Price;
    return false;
  }
  Balance -= Price;
  ++Misses;
  return true;
}

void Ledger::payForReading(uint64_t Bytes) {
  // A loose range can be far more than the loop reads.
  Balance -= std::min<double>(Bytes, Work) * HashedByte * Cores;
}

void Ledger::payForSleep() { Balance -= Wait * Cores; }
