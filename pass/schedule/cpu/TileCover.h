// Covers a rectangle of iterations with the tiles of a plan.

#ifndef KFE_PASS_SCHEDULE_CPU_TILECOVER_H
#define KFE_PASS_SCHEDULE_CPU_TILECOVER_H

#include "pass/schedule/emit/TileCaller.h"
#include "pass/schedule/plan/Tiling.h"
#include "pass/schedule/transform/Transformer.h"

namespace kfe::schedule {

/// Emits the loops that run a tiling's tiles.
class TileCover {
public:
  struct Range {
    llvm::Value *Begin, *End;
  };

  TileCover(Emitter &B, const Tiling &Plan, Transformer &Recipes,
            llvm::ArrayRef<llvm::Value *> Start,
            const TileCaller::LiveIns &LiveIn);

  /// Takes what the tiles of a whole launch need from it: its count, or the
  /// scratch memory for a blocked inner loop.
  void setUp(KernelBuilder &Kernel);

  /// Runs a rectangle. \p Fixed has the indices of the other levels. Where
  /// \p AreIndependent is given and false, the iterations run one by one.
  void cover(llvm::ArrayRef<llvm::Value *> Fixed, Range Rows, Range Columns,
             llvm::Value *AreIndependent = nullptr);

  /// The state of everything that was run.
  Values total();

private:
  void coverInBands(Range Rows, Range Columns);
  void coverFrom(unsigned Number, Range Rows, Range Columns);
  void eachRow(Range Rows, uint64_t Height, Emitter::LoopBody Run);
  void runTiles(unsigned Number, Range Rows, Range Columns);
  void finishRow(unsigned Number, Range Rows, Range Columns);
  void runBlocks(Range Rows, Range Columns, Values Extras);
  llvm::Value *interiorEnd(Range Within, uint64_t Step,
                           llvm::function_ref<Values(llvm::Value *)> BoxUpTo);
  Values box(Range Rows, Range Columns);
  Values at(llvm::Value *Row, llvm::Value *Column) const;

  Emitter &B;
  const Tiling &Plan;
  const Body &First;
  llvm::Function &Single;
  llvm::SmallVector<TileCaller, 4> Callers;
  Values Indices, FixedExtras;
  /// Of the rectangle: its first column, and whether tiles may have several.
  llvm::Value *FirstColumn = nullptr, *MayBeWide = nullptr;
  llvm::Value *Memory = nullptr, *Panel = nullptr, *RowPanel = nullptr;
};

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_CPU_TILECOVER_H
