// SimplifyCFG turns a short `if` into a select, even around `sin`. This puts
// the branch back, so that lanes skip the call when none of them needs it.

#ifndef KFE_PASS_SCHEDULE_CHOSENMATH_H
#define KFE_PASS_SCHEDULE_CHOSENMATH_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

void guardChosenMath(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CHOSENMATH_H
