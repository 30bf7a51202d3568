// Bounds of integers over a box of iterations, computed in the kernel.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_BOXES_H
#define KFE_PASS_SCHEDULE_ANALYSE_BOXES_H

#include "pass/analyse/ranges/SCEVRanges.h"

namespace kfe::schedule {

/// Whether \p S depends only on indices, scalars and the counters of inner
/// loops.
bool isBoundable(const llvm::SCEV *S, llvm::ScalarEvolution &SE);

/// Whether \p S depends only on scalars.
bool isFixedForLaunch(const llvm::SCEV *S, llvm::ScalarEvolution &SE);

/// Bounds the integers of an iteration function that \p SE describes.
struct BoxRanges {
  /// \p Before is in a function with the same parameters. The last of them are
  /// the box: the first index of each level, and then the last of each.
  BoxRanges(llvm::Instruction &Before, llvm::ScalarEvolution &SE);

  IntervalBuilder Math;
  SCEVRanges Ranges;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_BOXES_H
