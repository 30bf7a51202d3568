// Finds parallel work in a loop that is not parallel as it stands.

#ifndef KFE_PASS_ANALYSE_STAGES_H
#define KFE_PASS_ANALYSE_STAGES_H

#include "pass/analyse/loop/Refusal.h"
#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Rewrites a loop that has been refused for \p Why as a parallel one, with a
/// stage before or after it. Returns whether it has.
bool splitIntoStages(ScratchLoop &Copy, Reason Why);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_H
