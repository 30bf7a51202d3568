// Variables that are declared before a loop, yet serve only its iterations.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_LOCALSCRATCH_H
#define KFE_PASS_ANALYSE_CANONICALISE_LOCALSCRATCH_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Gives each iteration of a tentative loop its own copy of the local variables
/// that nothing else uses, and that it writes before it reads them. Returns
/// whether there were any.
bool privatiseLocals(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_LOCALSCRATCH_H
