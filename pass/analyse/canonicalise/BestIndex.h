// Searches that keep only a position, as in `if (a[i] > a[best]) best = i`.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_BESTINDEX_H
#define KFE_PASS_ANALYSE_CANONICALISE_BESTINDEX_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Carries the value at one such position round the loop beside it, which makes
/// an ordinary extremum with a payload. Returns whether it found one.
bool carryBestValue(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_BESTINDEX_H
