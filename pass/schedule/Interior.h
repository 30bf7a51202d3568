// Peels boundary conditions out of the interior of an iteration space.

#ifndef KFE_PASS_SCHEDULE_INTERIOR_H
#define KFE_PASS_SCHEDULE_INTERIOR_H

#include "pass/ir/Optimiser.h"
#include <optional>

namespace kfe::schedule {

/// Both functions take a box of iterations as Extra parameters: the first index
/// of each level, and then the last of each.
struct Interior {
  /// The iteration without its bounds checks, clamps and wrap-arounds.
  llvm::Function *Body;
  /// Returns whether Body is right throughout the box.
  llvm::Function *Test;
};

/// Returns nothing if \p F, in normal form, has no boundary conditions that
/// matter to lanes along \p Level.
std::optional<Interior> peelBoundaries(llvm::Function &F, unsigned Level,
                                       Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_INTERIOR_H
