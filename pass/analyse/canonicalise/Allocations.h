// Memory that an iteration allocates for itself: variable-length arrays, and
// blocks of the heap that it frees again.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_ALLOCATIONS_H
#define KFE_PASS_ANALYSE_CANONICALISE_ALLOCATIONS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Turns it into private memory. Returns whether there was any.
bool privatiseAllocations(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_ALLOCATIONS_H
