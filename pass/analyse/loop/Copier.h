// Copies a host loop, with its clauses and its failed checks, into a function
// of its own.

#ifndef KFE_PASS_ANALYSE_LOOP_COPIER_H
#define KFE_PASS_ANALYSE_LOOP_COPIER_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Fills in \p Copy, which so far knows only its host loop.
void copyHostLoop(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_COPIER_H
