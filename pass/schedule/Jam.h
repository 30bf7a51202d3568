// Unroll-and-jam of a parallel level.

#ifndef KFE_PASS_SCHEDULE_JAM_H
#define KFE_PASS_SCHEDULE_JAM_H

#include "pass/ir/Optimiser.h"
#include "pass/schedule/LaneShapes.h"

namespace kfe::schedule {

/// Whether all copies would take the same branches and need no private arrays.
bool canJam(const LaneShapes &Shapes);

/// Returns a tile function that interleaves \p Copies runs of the function that
/// \p Shapes describes, each \p Step iterations after the last. What does not
/// depend on the level is done once. Each copy has its own state.
llvm::Function *jam(const LaneShapes &Shapes, unsigned Copies, uint64_t Step);

/// Whether \p I is a strided access of which \p Copies neighbouring copies
/// touch adjacent elements, lane by lane.
bool formsSquares(llvm::Instruction &I, const LaneShapes &Shapes,
                  unsigned Copies);

/// Removes the loads that repeat an earlier copy's.
void shareLoads(llvm::Function &Jammed, Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_JAM_H
