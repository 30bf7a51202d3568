// The transformations that only the CPU shape uses.

#ifndef KFE_PASS_SCHEDULE_CPU_TRANSFORMATIONS_H
#define KFE_PASS_SCHEDULE_CPU_TRANSFORMATIONS_H

#include "pass/schedule/plan/TilePlanner.h"

namespace kfe::schedule {

/// Makes the function run the members of a bin: iterations that may be far
/// apart, but whose inner loops run alike. Its index then counts the members,
/// and its Extra parameters are their list and the words of their Key.
extern const Transformation BinByKey;

/// Makes the captured update of a counter a plain one, of numbers that the
/// caller has reserved. Its Demand tells how many.
extern const Transformation ReserveCounter;

/// Puts lanes across each independent inner loop that gains by them.
extern const Transformation VectoriseInnerLoops;

/// As vectorTiling(). Where hoisted rows are too long, or too few to fill a
/// vector, the inner loops get the lanes.
Tiling tilingForCPU(const LaneChoice &Lanes, Blocking Allowed);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CPU_TRANSFORMATIONS_H
