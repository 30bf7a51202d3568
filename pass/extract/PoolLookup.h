// Lets a kernel follow the pointers that it loads.

#ifndef KFE_PASS_EXTRACT_POOLLOOKUP_H
#define KFE_PASS_EXTRACT_POOLLOOKUP_H

#include "pass/analyse/ParallelLoop.h"

namespace kfe {

/// Replaces each Loaded marker of \p Iteration by a call that searches the
/// pool's table.
void callPoolLookups(const ParallelLoop &Parallel, llvm::Function &Iteration);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_POOLLOOKUP_H
