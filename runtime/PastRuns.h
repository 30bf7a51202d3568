// Keeps what a program has measured for its next run. A program with few
// launches could not otherwise learn which side is faster.

#ifndef KFE_RUNTIME_PASTRUNS_H
#define KFE_RUNTIME_PASTRUNS_H

#include "runtime/policy/Ledger.h"
#include <map>

namespace kfe::runtime {

struct PastRuns {
  /// Empty unless this very executable has run with the same settings.
  static PastRuns load();
  void save() const;

  /// By a hash of the kernel's source, the launch's size and the host's
  /// threads.
  std::map<uint64_t, Ledger> Ledgers;
  /// See Account::Savings.
  double Savings = 0;
  /// Whether the device's `float` is known to be IEEE 754's.
  bool HasExactDevice = false;
};

} // namespace kfe::runtime

#endif // KFE_RUNTIME_PASTRUNS_H
