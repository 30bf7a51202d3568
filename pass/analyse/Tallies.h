// Arrays in which an OpenMP thread keeps its own counts or sums, or which it
// updates under a lock.

#ifndef KFE_PASS_ANALYSE_TALLIES_H
#define KFE_PASS_ANALYSE_TALLIES_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Gives each array that the loop only updates, and perhaps twice at one
/// element, a reduction section of unknown size.
void findTallies(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_TALLIES_H
