// Recognises `if (e < x) x = e`, and what is assigned along with it.

#ifndef KFE_PASS_ANALYSE_EXTREMUM_H
#define KFE_PASS_ANALYSE_EXTREMUM_H

#include "pass/analyse/Chain.h"
#include "pass/analyse/Influence.h"
#include "pass/analyse/Recurrences.h"

namespace kfe {

std::optional<Recurrence> findExtremum(ScratchLoop &Copy, llvm::PHINode &Phi,
                                       const Chain &Steps,
                                       const Influence &Dependents);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_EXTREMUM_H
