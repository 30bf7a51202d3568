// Stages the loads that a work-group's items share in local memory.

#ifndef KFE_PASS_SCHEDULE_LOCALTILES_H
#define KFE_PASS_SCHEDULE_LOCALTILES_H

#include "pass/ir/Optimiser.h"
#include <optional>

namespace kfe::schedule {

/// All work-items of a group call the tile together, with consecutive indices.
struct LocalTiles {
  llvm::Function *Tile;
  /// The group has exactly this many work-items along each dimension.
  unsigned Side;
  /// Along each dimension a work-item runs this many iterations, Side apart.
  unsigned Copies;
};

/// \p Levels has the level of each dimension, of which there are one or two.
/// \p F was prepared for disjoint arrays.
std::optional<LocalTiles> stageInLocalMemory(llvm::Function &F,
                                             llvm::ArrayRef<unsigned> Levels,
                                             Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_LOCALTILES_H
