// Takes operations on blocks of memory and on vectors apart.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_BULKOPERATIONS_H
#define KFE_PASS_ANALYSE_CANONICALISE_BULKOPERATIONS_H

#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// Rewrites memcpy, memmove and memset as loads and stores, and casts between
/// vectors and scalars lane by lane. Returns whether there were any.
bool expandBulkOperations(llvm::Function &F);

/// The scalariser gathers a vector accumulator's lanes in \p L's header. This
/// moves that to the exit, which alone wants them so.
void sinkVectorResults(llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_BULKOPERATIONS_H
