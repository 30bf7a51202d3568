// Removes the operations that only the scheduler understands.

#ifndef KFE_PASS_SCHEDULE_EMIT_LOWERING_H
#define KFE_PASS_SCHEDULE_EMIT_LOWERING_H

#include "llvm/IR/Function.h"

namespace kfe::schedule {

/// Returns \p Tile, or a copy of it, in which strided accesses are made lane by
/// lane, and a work-item updates its own copy of a section without atomics.
llvm::Function &lowerForKernel(llvm::Function &Tile);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_EMIT_LOWERING_H
