// Rough costs, for choosing where to put the lanes.

#ifndef KFE_PASS_SCHEDULE_COST_H
#define KFE_PASS_SCHEDULE_COST_H

#include "pass/ir/Optimiser.h"
#include "pass/schedule/LaneShapes.h"

namespace kfe::schedule {

/// Waiting for a floating-point result before the next iteration can use it.
constexpr double LatencyCost = 4;

/// For one iteration, in units of a simple scalar instruction.
struct Cost {
  double Scalar = 0;
  double InLanes = 0;
  /// What the lanes' accesses cost as they stand, with no blocking.
  double Memory = 0;
  /// Whether it gathers, or always calls the math library. A host compiler
  /// leaves such a loop scalar.
  bool DefeatsHost = false;
  /// Whether some lanes may make all wait for a call that, in lanes, takes as
  /// long as several scalar ones.
  bool GuardsSlowMath = false;

  double share() const { return InLanes / std::max(Scalar, 1.0); }
};

Cost estimateCost(const LaneShapes &Shapes, Optimiser &Passes);

/// The iterations that an inner loop is assumed to have.
double expectedCount(const llvm::Loop &L, llvm::ScalarEvolution &SE);

/// The product of the expected counts of the loops around \p Block.
double expectedRuns(const llvm::BasicBlock &Block, const llvm::LoopInfo &Loops,
                    llvm::ScalarEvolution &SE);

/// Whether each lane walks its own row, which may all map to one cache set.
bool walksSeparateRows(const LaneShapes &Shapes);

/// Whether data decides when each lane leaves a loop that is dear in lanes. If
/// few lanes stay for long, that is several times slower than scalar code.
bool mayIdleLanes(const LaneShapes &Shapes, Optimiser &Passes);

/// Two 256-bit registers' worth, or one where more would thrash the cache.
unsigned chooseLaneCount(const LaneShapes &Shapes);

/// Whether some iterations may take much longer than others.
bool isUneven(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_COST_H
