// Recognises `all = all && e`, `any = any || e` and flags that are set.

#ifndef KFE_PASS_ANALYSE_FLAGS_H
#define KFE_PASS_ANALYSE_FLAGS_H

#include "pass/analyse/Influence.h"
#include "pass/analyse/Recurrences.h"

namespace kfe {

std::optional<Recurrence> findFlag(ScratchLoop &Copy, llvm::PHINode &Phi,
                                   const Influence &Dependents);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_FLAGS_H
