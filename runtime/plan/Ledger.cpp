#include "runtime/plan/Ledger.h"
#include <algorithm>
#include <cmath>

using namespace kfe::runtime;

// One core does a unit of work in about 35 ps, if the loop is a cheap one that
// vectorises. These are costs to one core.
constexpr double Wait = 1 << 21, QueuedLaunch = 1 << 17, ReadByte = 3;
/// What a loop may spend before it has earned anything, and may keep.
constexpr double Allowance = 1 << 26;

constexpr double DeviceShare = 1.0 / 4, HostShare = 1.0 / 16;

constexpr int MaxShortfalls = 4;

Ledger::Ledger(uint64_t Cores) : Cores(Cores), Balance(Allowance * Cores) {}

void Ledger::earn(double Amount) {
  Balance = std::min(Balance + Amount, Allowance * Cores + priceOfInspection());
}

/// A result is kept from the second inspection on. Indices that still change
/// after that are tried ever more rarely.
double Ledger::priceOfInspection() const {
  return std::ldexp(Work * Cores, std::clamp(Misses - 1, 0, 32));
}

bool Ledger::admit(uint64_t LaunchWork, bool IsIdle) {
  Work = LaunchWork;
  if (Goal > 0 &&
      Balance < std::min(Goal, Allowance * Cores + priceOfInspection())) {
    earn(std::ldexp(Work * HostShare, -2 * Shortfalls));
    return false;
  }
  // Changing sides costs a wait, so a loop that has run out saves up for many,
  // and more slowly each time.
  const double Cost = (IsIdle ? Wait : QueuedLaunch) * Cores;
  if (Balance + Work * DeviceShare < Cost) {
    Goal = Allowance * Cores;
    Shortfalls = std::min(Shortfalls + 1, MaxShortfalls);
    return false;
  }
  Goal = 0;
  if (!WasInspected)
    Misses = 0;
  WasInspected = false;
  earn(Work * DeviceShare - Cost);
  return true;
}

bool Ledger::affordInspection() {
  if (WasInspected)
    return true;
  WasInspected = true;
  const double Price = priceOfInspection();
  if (Balance < Price) {
    Balance -= Work * (DeviceShare - HostShare);
    Goal = Price;
    return false;
  }
  Balance -= Price;
  ++Misses;
  return true;
}

void Ledger::payForReading(
    uint64_t Bytes) { // A loose range can be far more than the loop reads.
  Balance -= std::min<double>(Bytes, Work) * ReadByte * Cores;
}

void Ledger::payForSleep() { Balance -= Wait * Cores; }
