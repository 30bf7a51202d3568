// Inner loops that end at their first test. A call in one must refuse nothing:
// that is how std::sort avoids recursion on a few elements.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_EMPTYLOOPS_H
#define KFE_PASS_ANALYSE_CANONICALISE_EMPTYLOOPS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Cuts off the body of one such loop with a call, and returns whether there
/// was any.
bool skipEmptyLoop(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_EMPTYLOOPS_H
