// Reductions whose operator is the user's. Each block of iterations has its own
// variable, and the host combines those in order.

#ifndef KFE_PASS_ANALYSE_STAGES_COMBINERS_H
#define KFE_PASS_ANALYSE_STAGES_COMBINERS_H

#include "pass/analyse/stages/Staging.h"

namespace kfe {

/// Returns whether the loop has such reductions, and has been cut into blocks.
bool splitByCombiners(ScratchLoop &Copy, const CountedNest &Loops);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_COMBINERS_H
