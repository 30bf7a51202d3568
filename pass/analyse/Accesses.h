// Lists the arrays of a loop, and what it does to them.

#ifndef KFE_PASS_ANALYSE_ACCESSES_H
#define KFE_PASS_ANALYSE_ACCESSES_H

#include "pass/analyse/ParallelLoop.h"

namespace kfe {

/// Fills in the arrays, and the accesses but for their extents.
llvm::Error findAccesses(ParallelLoop &Parallel);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_ACCESSES_H
