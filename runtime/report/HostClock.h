// Times loops' runs on the host, for the profile and for the policy.

#ifndef KFE_RUNTIME_REPORT_HOSTCLOCK_H
#define KFE_RUNTIME_REPORT_HOSTCLOCK_H

#include "runtime/policy/Ledger.h"
#include "runtime/report/Profile.h"
#include <optional>

namespace kfe::runtime {

struct HostRun {
  /// The loop with whose end it ends.
  LoopRecord *Loop = nullptr;
  /// Null if it is timed for the profile.
  Ledger *For = nullptr;
  double Work = 0;
  Interval Time = {};
  bool EndsWithShare = false;
};

// These concern the calling thread.

void startHostRun(HostRun Run);
bool hasHostRuns();
/// The runs of \p Loop, or with null of the latest, go on in libomp until the
/// thread's share of the loop ends.
void continueInShare(const LoopRecord *Loop);
/// Ends and returns one run of \p Loop, if there is any. Null stands for the
/// loop of the share that has ended.
std::optional<HostRun> endHostRun(const LoopRecord *Loop);

} // namespace kfe::runtime

#endif // KFE_RUNTIME_REPORT_HOSTCLOCK_H
