// Recognises `if (e < x) x = e`, and what is assigned along with it.

#ifndef KFE_PASS_ANALYSE_REDUCTIONS_EXTREMUM_H
#define KFE_PASS_ANALYSE_REDUCTIONS_EXTREMUM_H

#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/analyse/reductions/Recurrences.h"

namespace kfe {

std::optional<Recurrence> findExtremum(ScratchLoop &Copy, llvm::PHINode &Phi,
                                       const Chain &Steps,
                                       const ForwardSlice &Dependents);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_REDUCTIONS_EXTREMUM_H
