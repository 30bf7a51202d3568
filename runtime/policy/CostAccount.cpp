#include "runtime/policy/CostAccount.h"
#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

using namespace kfe::runtime;

// Prices are in units of work. One core does a unit in about 35 ps, if the loop
// is a cheap one that vectorises.
constexpr double Microsecond = 30'000;
constexpr double QueuedLaunch = 16 * Microsecond;
/// A wait for the device, or for libomp's threads to fall asleep and wake
/// again.
constexpr double Wait = 32 * Microsecond;
constexpr double HashedByte = 2;
/// The opening balance. It also limits what a loop can save, apart from the
/// price of an inspection.
constexpr double Credit = 2000 * Microsecond;

/// What a run earns, as a share of its work.
constexpr double UsualShare = 1.0 / 8, FarFasterShare = 1.0 / 2,
                 HostShare = 1.0 / 32;
/// Each time that a loop cannot pay, its share on the host is multiplied by
/// BackOff.
constexpr double BackOff = 1.0 / 4, LowestHostShare = HostShare / 256;

CostAccount::CostAccount(uint64_t Cores, bool IsFarFaster)
    : Cores(Cores), Balance(Credit * Cores),
      DeviceShare(IsFarFaster ? FarFasterShare : UsualShare),
      HasFreeInspection(IsFarFaster), RetryShare(HostShare) {
  assert(Cores != 0);
}

/// From the second inspection on, a result is reused while the indices are
/// unchanged. If more are needed, the indices keep changing, so the price
/// doubles each time.
double CostAccount::priceOfInspection() const {
  constexpr int MaxDoublings = 32;
  return std::ldexp(Work * Cores,
                    std::clamp(InspectionsInARow - 1, 0, MaxDoublings));
}

double CostAccount::ceiling() const {
  return Credit * Cores + priceOfInspection();
}

void CostAccount::earn(double Amount) {
  Balance = std::min(Balance + Amount, ceiling());
}

bool CostAccount::admit(uint64_t LaunchWork, bool IsIdle) {
  Work = LaunchWork;
  if (RetryBalance > 0 && Balance < std::min(RetryBalance, ceiling())) {
    earn(Work * RetryShare);
    return false;
  }
  const double Gain =
      Work * DeviceShare - (IsIdle ? Wait : QueuedLaunch) * Cores;
  if (Balance + Gain < 0) {
    // Moving between host and device costs a wait, so the loop stays on the
    // host until it has saved enough for many launches.
    RetryBalance = Credit * Cores;
    RetryShare = std::max(RetryShare * BackOff, LowestHostShare);
    return false;
  }
  RetryBalance = 0;
  if (!WasInspected)
    InspectionsInARow = 0;
  WasInspected = false;
  earn(Gain);
  return true;
}

bool CostAccount::tryPayForInspection() {
  if (WasInspected)
    return true;
  WasInspected = true;
  const double Price =
      std::exchange(HasFreeInspection, false) ? 0 : priceOfInspection();
  if (Balance < Price) {
    // admit() credited a run on the device, but this one goes to the host.
    Balance -= Work * (DeviceShare - HostShare);
    RetryBalance = Price;
    return false;
  }
  Balance -= Price;
  ++InspectionsInARow;
  return true;
}

void CostAccount::payForReading(uint64_t Bytes) {
  // A loose range can be far more than the loop reads.
  Balance -= std::min<double>(Bytes, Work) * HashedByte * Cores;
}

void CostAccount::payForSleep() { Balance -= Wait * Cores; }
