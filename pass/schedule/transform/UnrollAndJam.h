// What a planner may ask before it uses unroll-and-jam.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H
#define KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H

#include "pass/schedule/analyse/LaneShapes.h"

namespace kfe::schedule {

/// Whether \p I is a strided access of which \p Copies neighbouring copies
/// touch adjacent elements, lane by lane.
bool formsSquares(llvm::Instruction &I, const LaneShapes &Shapes,
                  unsigned Copies);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_UNROLLANDJAM_H
