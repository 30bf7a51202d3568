// The extent of a level that promote-inner-loop makes of an inner loop.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_NEWLEVEL_H
#define KFE_PASS_SCHEDULE_TRANSFORM_NEWLEVEL_H

#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// Analyses the one outermost loop of \p F.
std::optional<InnerLoop> onlyLoopOf(llvm::Function &F, Optimiser &Passes);

/// Whether \p F, which is around \p Inner, does nothing but run it.
bool isWholeIteration(const InnerLoop &Inner, llvm::Function &F);

/// A counter that runs from the row's index plus Base to a fixed end, as above
/// a diagonal. The new level follows its value, so that rows share their
/// columns.
struct Skew {
  Skew(const InnerLoop &Inner, llvm::ScalarEvolution &SE);

  llvm::PHINode *Counter = nullptr;
  const llvm::SCEV *Base = nullptr;
};

/// Builds the function with which the host counts that loop's iterations, and
/// tests that they are independent. Returns nothing if the host could not.
std::optional<AddedLevel> buildCounter(llvm::Function &F,
                                       const Environment &Env);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_NEWLEVEL_H
