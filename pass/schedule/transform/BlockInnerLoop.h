// How a kernel calls a tile whose inner loop has been blocked.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_BLOCKINNERLOOP_H
#define KFE_PASS_SCHEDULE_TRANSFORM_BLOCKINNERLOOP_H

namespace kfe::schedule {

/// The Extra parameters of such a tile, which follow those of peel-boundaries.
enum BlockExtra : unsigned {
  BlockStart = 6,  ///< i64: the loop's first iteration in this call.
  BlockSaved,      ///< Where this tile keeps its loop's values between calls.
  BlockPending,    ///< A flag that the tile sets if it has more to do.
  BlockPanel,      ///< Packed operands, shared by a column of tiles.
  BlockFillsPanel, ///< i1: this call is the first to use the panel.
  BlockRowPanel,   ///< The same for the numbers that a row of tiles shares.
  BlockOnlyFillsRowPanel, ///< i1: this call fills it, and does nothing else.
  BlockExtraEnd
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_BLOCKINNERLOOP_H
