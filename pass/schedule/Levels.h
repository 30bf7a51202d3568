// Moves the boundary between parallel levels and inner loops.

#ifndef KFE_PASS_SCHEDULE_LEVELS_H
#define KFE_PASS_SCHEDULE_LEVELS_H

#include "pass/ir/Optimiser.h"
#include <optional>

namespace kfe::schedule {

/// An iteration function with one more level than the launch has.
struct DeeperNest {
  llvm::Function *Iteration;
  /// Stores that level's count through its one Extra parameter, unless it is 0.
  llvm::Function *Counter;
};

/// Succeeds if \p F does nothing but run one independent loop, equally often in
/// every iteration.
std::optional<DeeperNest> promoteInnerLoop(llvm::Function &F,
                                           Optimiser &Passes);

/// If the last of several levels always has too few iterations to fill a
/// vector, returns an iteration function that runs them all. Else null.
llvm::Function *demoteShortLevel(llvm::Function &Iteration, Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_LEVELS_H
