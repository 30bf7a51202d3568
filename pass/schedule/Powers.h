// A powf that suits a CPU's lanes.

#ifndef KFE_PASS_SCHEDULE_POWERS_H
#define KFE_PASS_SCHEDULE_POWERS_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

/// Computes each powf of ordinary numbers in `double`. Returns whether there
/// was any; \p F is then no longer in normal form.
bool expandPowers(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_POWERS_H
