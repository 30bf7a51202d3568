// Makes an inner loop's body an iteration function of its own.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_OUTLINE_H
#define KFE_PASS_SCHEDULE_TRANSFORM_OUTLINE_H

#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/emit/TileCaller.h"
#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// An inner loop's body as an iteration function with one level. For an ordered
/// sum, it returns the iteration's term.
struct OutlinedLoop {
  llvm::Function *Iteration;
  /// The values for its scalar parameters.
  llvm::SmallVector<llvm::WeakTrackingVH, 0> Captured;

  TileCaller::LiveIns liveIns() const;
};

OutlinedLoop outline(const InnerLoop &Inner);

/// Whether \p Tile, made from \p Outlined, has staged all the irregular arrays.
bool stagesIrregularArrays(const InnerLoop &Inner, const OutlinedLoop &Outlined,
                           const Body &Tile);

/// Replaces the loop with the code that \p Run emits. That is given the count
/// and each reduction's neutral value, and returns what the iterations come to.
/// Ordered sums are not neutral: they start, and end, with their real values.
void replaceLoop(
    const InnerLoop &Inner, llvm::ScalarEvolution &SE,
    llvm::function_ref<Values(Emitter &, llvm::Value *, Values)> Run);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_OUTLINE_H
