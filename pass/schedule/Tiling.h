// A set of tile functions that between them cover any rectangle of iterations.

#ifndef KFE_PASS_SCHEDULE_TILING_H
#define KFE_PASS_SCHEDULE_TILING_H

#include "pass/schedule/Tile.h"

namespace kfe::schedule {

struct TileShape {
  llvm::Function *Tile;
  uint64_t Rows = 1, Columns = 1;
};

/// Lanes run along the level ColumnLevel. Tiles may also span RowLevel.
struct Tiling {
  unsigned ColumnLevel = 0;
  std::optional<unsigned> RowLevel;
  /// Each takes what the last left over. The final one runs one iteration.
  llvm::SmallVector<TileShape, 4> Shapes;

  // The rest concerns the first shape.

  /// If set, the tile is right only in boxes that pass this test.
  llvm::Function *InteriorTest = nullptr;
  /// The most rows that a rectangle may have.
  uint64_t BlockRows = 1;
  /// If not zero, the tile is resumable, in blocks of this many iterations.
  uint64_t Depth = 0;
  uint64_t MemoryBytes = 0, PanelBytes = 0;
  /// The columns of tiles that all do one block before any does the next.
  uint64_t StripTiles = 1;
  /// A run of columns is cut into this many parts, which are walked side by
  /// side. The shape's width counts a tile of each.
  uint64_t Streams = 1;

  /// What was done, for remarks and the kernel's comment.
  llvm::SmallVector<std::string, 4> Notes;

  uint64_t savedTiles() const {
    return StripTiles * BlockRows / Shapes.front().Rows;
  }
};

/// Emits the loops that run a tiling's tiles.
class TileCover {
public:
  struct Range {
    llvm::Value *Begin, *End;
  };

  TileCover(Emitter &B, const Tiling &Plan, llvm::ArrayRef<llvm::Value *> Start,
            const TileCaller::LiveIns &LiveIn);

  /// A resumable tile needs savedTiles() * MemoryBytes, and PanelBytes for each
  /// column of a strip.
  void useMemory(llvm::Value *ForTiles, llvm::Value *ForPanel) {
    Memory = ForTiles;
    Panel = ForPanel;
  }

  /// Runs a rectangle. \p Fixed has the indices of the other levels.
  void cover(llvm::ArrayRef<llvm::Value *> Fixed, Range Rows, Range Columns);

  /// The state of everything that was run.
  Values total();

private:
  void coverFrom(unsigned Shape, Range Rows, Range Columns);
  void runTiles(unsigned Shape, Range Rows, Range Columns);
  void runStreams(llvm::Value *Row, Range Columns);
  void runBlocks(Range Rows, Range Columns, Values Extras);
  llvm::Value *interiorEnd(Range Rows, Range Columns);
  Values box(Range Rows, Range Columns);
  Values at(llvm::Value *Row, llvm::Value *Column) const;

  Emitter &B;
  const Tiling &Plan;
  /// One for each shape, then one for each further stream.
  llvm::SmallVector<TileCaller, 4> Callers;
  Values Indices;
  llvm::Value *Memory = nullptr, *Panel = nullptr;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TILING_H
