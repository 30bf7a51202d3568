// Checks that never fire: paths on which an iteration complains, throws or ends
// the program. A kernel only notes that it has taken one.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_CHECKS_H
#define KFE_PASS_ANALYSE_CANONICALISE_CHECKS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Has the launcher make the checks that are the same in every iteration.
/// Returns whether there were any.
bool hoistChecks(ScratchLoop &Copy);

/// Cuts off the paths that only a run of the whole loop on the host can follow.
/// Returns whether there were any.
bool abandonAtChecks(ScratchLoop &Copy);

/// Moves each remaining path to a handler, which the launcher can call.
void outlineChecks(ScratchLoop &Copy);

/// Gives up the launch if \p Fails holds at \p Before.
void addCheck(llvm::Value *Fails, llvm::Instruction &Before);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_CHECKS_H
