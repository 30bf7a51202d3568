// Distributes a loop of which only a part is parallel. The kernel runs that
// part, and the host then runs the remainder, in order.

#ifndef KFE_PASS_ANALYSE_STAGES_REMAINDER_H
#define KFE_PASS_ANALYSE_STAGES_REMAINDER_H

#include "pass/analyse/stages/Staging.h"

namespace kfe {

/// Moves \p Ordered, which are header phis and accesses, and all that depends
/// on them, to a function that the launcher calls. It does so only if the
/// kernel keeps \p Advantage times as much work. Returns whether it has.
bool splitOffRemainder(ScratchLoop &Copy, const CountedNest &Loops,
                       llvm::ArrayRef<llvm::Value *> Ordered, double Advantage);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_REMAINDER_H
