// Takes an unpredictable branch out of a scalar loop.

#ifndef KFE_PASS_SCHEDULE_DEFER_H
#define KFE_PASS_SCHEDULE_DEFER_H

#include "pass/ir/Optimiser.h"

namespace kfe::schedule {

/// Returns a copy of \p F, which is in normal form, that queues the work behind
/// a cut-off test and does it in batches; or null if it has no such test.
llvm::Function *deferGuardedWork(llvm::Function &F, Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_DEFER_H
