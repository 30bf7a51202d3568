// Recognises `all = all && e`, `any = any || e` and flags that are set.

#ifndef KFE_PASS_ANALYSE_REDUCTIONS_FLAGS_H
#define KFE_PASS_ANALYSE_REDUCTIONS_FLAGS_H

#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/reductions/Recurrences.h"

namespace kfe {

std::optional<Recurrence> findFlag(ScratchLoop &Copy, llvm::PHINode &Phi,
                                   const ForwardSlice &Dependents);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_REDUCTIONS_FLAGS_H
