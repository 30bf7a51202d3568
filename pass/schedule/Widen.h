// Whole-body vectorisation across a parallel level.

#ifndef KFE_PASS_SCHEDULE_WIDEN_H
#define KFE_PASS_SCHEDULE_WIDEN_H

#include "pass/schedule/LaneShapes.h"

namespace kfe::schedule {

bool canWiden(const LaneShapes &Shapes);

/// Returns a tile function that runs \p Lanes consecutive iterations of the
/// level that \p Shapes describes. It may hold strided accesses, which
/// lowerStridedAccesses() removes.
llvm::Function *widen(const LaneShapes &Shapes, unsigned Lanes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_WIDEN_H
