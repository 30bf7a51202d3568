// The part of a plan that says which tiles cover a rectangle of iterations.

#ifndef KFE_PASS_SCHEDULE_PLAN_TILING_H
#define KFE_PASS_SCHEDULE_PLAN_TILING_H

#include "pass/schedule/transform/Transformation.h"

namespace kfe::schedule {

/// A tile runs a block of Rows by Columns iterations in one call.
struct Tile {
  Recipe Steps;
  uint64_t Rows = 1, Columns = 1;
  /// Whether it can overlap iterations that have run, and so finish any row
  /// that is at least as wide as itself.
  bool Repeats = false;
};

/// Lanes run along the level ColumnLevel. Tiles may also span RowLevel.
struct Tiling {
  unsigned ColumnLevel = 0;
  std::optional<unsigned> RowLevel;
  /// Each takes what the one before left over. The last runs one iteration.
  llvm::SmallVector<Tile, 4> Tiles;

  // The rest concerns the first tile.

  /// The most rows that a rectangle may have.
  uint64_t BlockRows = 1;
  /// Whether it finishes a row of the rectangle before it begins the next.
  bool RunsAlongRows = false;
  /// If not zero, the inner loop runs in blocks of this many iterations.
  uint64_t Depth = 0;
  /// The columns of tiles that all do one block before any does the next.
  uint64_t StripTiles = 1;
  /// Whether the second tile, of one row, shares those blocks and their panels.
  bool BlocksLastRows = false;

  /// What was chosen, for remarks and the kernel's comment.
  llvm::SmallVector<std::string, 4> Notes;

  void print(llvm::raw_ostream &OS) const;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_PLAN_TILING_H
