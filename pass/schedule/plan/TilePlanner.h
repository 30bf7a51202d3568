// Chooses tiles from the structure of the accesses.

#ifndef KFE_PASS_SCHEDULE_PLAN_TILEPLANNER_H
#define KFE_PASS_SCHEDULE_PLAN_TILEPLANNER_H

#include "pass/schedule/plan/Lanes.h"
#include "pass/schedule/plan/Tiling.h"

namespace kfe::schedule {

/// One iteration at a time, in their original order.
Tiling scalarTiling(const Candidate &Iteration);

/// A tiling with no lanes across the level. Iterations are jammed if they are
/// very short, or if inner loops that are in lanes share loads.
Tiling interleavedTiling(const Candidate &Iteration);

/// Whether to repeat and block vector tiles along their own level.
enum class Blocking { None, All };

Tiling vectorTiling(const LaneChoice &Lanes, Blocking Allowed);

constexpr unsigned StencilRows = 4;

/// A tile of StencilRows iterations of \p Level, if they need at most
/// \p MaxShare of the loads that they would make apart.
std::optional<Candidate>
jamStencil(const Candidate &Row, unsigned Level,
           llvm::function_ref<bool(llvm::Instruction &)> IsLoad,
           double MaxShare);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PLAN_TILEPLANNER_H
