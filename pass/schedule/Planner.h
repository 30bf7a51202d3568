// Chooses tiles, above all the CPU shape's, from the structure of the accesses.

#ifndef KFE_PASS_SCHEDULE_PLANNER_H
#define KFE_PASS_SCHEDULE_PLANNER_H

#include "pass/schedule/Cost.h"
#include "pass/schedule/Interior.h"
#include "pass/schedule/Tiling.h"

namespace kfe::schedule {

/// One way to put lanes across a level of an iteration function.
struct LaneChoice {
  llvm::Function *General;
  /// What the first tile is made from, and the test that it may need.
  llvm::Function *Body, *InteriorTest;
  unsigned Level;
  Cost Estimate;
};

/// The cheapest level for lanes, if any gains over scalar code. \p F is in
/// normal form.
std::optional<LaneChoice> chooseLanes(llvm::Function &F, Optimiser &Passes);

/// One iteration at a time, in their original order.
Tiling scalarTiling(llvm::Function &F);

/// Whether to repeat and block vector tiles as the accesses reward.
enum class Blocking { None, All };

Tiling vectorTiling(const LaneChoice &Lanes, Blocking Allowed,
                    Optimiser &Passes);

constexpr unsigned StencilRows = 4;

/// A tile of StencilRows iterations of the level of \p Rows, if they need at
/// most \p MaxShare of the loads that they would make apart. Otherwise null.
llvm::Function *jamStencil(const LaneShapes &Rows,
                           llvm::function_ref<bool(llvm::Instruction &)> IsLoad,
                           double MaxShare, Optimiser &Passes);

/// A tiling with no lanes across \p F. Iterations are interleaved if they are
/// very short, or if inner loops that are in lanes share loads.
Tiling interleavedTiling(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PLANNER_H
