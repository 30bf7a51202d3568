// Calls through a pointer that can only be one of a few known functions.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_CHOSENCALLS_H
#define KFE_PASS_ANALYSE_CANONICALISE_CHOSENCALLS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Turns each into tests and direct calls. Returns whether there were any.
bool expandChosenCalls(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_CHOSENCALLS_H
