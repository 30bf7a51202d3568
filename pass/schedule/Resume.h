// Cache blocking, interchange and packing, by cutting a tile's inner loop into
// blocks that its caller runs one at a time.

#ifndef KFE_PASS_SCHEDULE_RESUME_H
#define KFE_PASS_SCHEDULE_RESUME_H

#include "pass/ir/Optimiser.h"
#include "pass/schedule/LaneShapes.h"

namespace kfe::schedule {

/// The Extra parameters of a resumable tile, which follow an interior's.
enum ResumeExtra : unsigned {
  ResumeFrom = 6, ///< i64: the loop's first iteration in this call.
  ResumeMemory,   ///< Where this tile keeps its loop's values between calls.
  ResumePending,  ///< A flag that the tile sets if it has more to do.
  ResumePanel,    ///< Packed operands, shared by a column of tiles.
  ResumeFills,    ///< i1: this call is the first to use the panel.
  ResumeExtraEnd
};

struct ResumableTile {
  llvm::Function *Tile;
  uint64_t MemoryBytes, PanelBytes;
};

/// Makes \p Tile, which must have one loop that all tiles run equally often,
/// run at most \p Depth of its iterations in a call. Vectors that the loop
/// loads and that are uniform in \p Rows, if that is given, go through a panel.
std::optional<ResumableTile> makeResumable(llvm::Function &Tile, uint64_t Depth,
                                           std::optional<unsigned> Rows,
                                           Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_RESUME_H
