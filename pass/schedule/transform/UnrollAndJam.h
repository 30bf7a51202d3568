// What planners and other transformations need of unroll-and-jam.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H
#define KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H

#include "pass/schedule/analyse/LaneShapes.h"

namespace kfe::schedule {

/// Whether \p I is a strided access of which \p Copies neighbouring copies
/// touch adjacent elements, lane by lane.
bool formsSquares(llvm::Instruction &I, const LaneShapes &Shapes,
                  unsigned Copies);

/// Whether all copies would take the same branches and need no private arrays.
bool canJam(const LaneShapes &Shapes);

/// A new function, in which the copies of each instruction follow each other.
llvm::Function *jam(const LaneShapes &Shapes, unsigned Copies,
                    uint64_t Distance);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H
