// Chooses the level across which the lanes go, and their number.

#ifndef KFE_PASS_SCHEDULE_PLAN_LANES_H
#define KFE_PASS_SCHEDULE_PLAN_LANES_H

#include "pass/schedule/transform/Transformer.h"

namespace kfe::schedule {

struct LaneChoice {
  /// The iteration as it was given, and as the first tile will run it.
  Candidate General, Interior;
  unsigned Level;
  Cost Estimate;
  bool WalksSeparateRows = false;
  unsigned MostLanes = MaxLanes;
};

/// The cheapest level for lanes, if any gains over scalar code.
std::optional<LaneChoice> chooseLanes(const Candidate &Normal);

/// Enough to fill two registers, or one where more would thrash the cache or be
/// spilled.
unsigned chooseLaneCount(const LaneShapes &Shapes, const Target &Device);

/// The vector form of \p Scalar, which must have one.
Candidate inLanes(const Candidate &Scalar, unsigned Level, unsigned Lanes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PLAN_LANES_H
