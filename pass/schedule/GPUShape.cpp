#include "pass/schedule/Iteration.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Shapes.h"
#include "pass/schedule/Tile.h"

using namespace llvm;
using namespace kfe;

static void strideOver(KernelBuilder &B, TileCaller &Tile, Values Indices) {
  unsigned Level = Indices.size();
  if (Level == levelCount(B.iteration()))
    return Tile.call(Indices);
  ArrayRef<int64_t> Levels = B.record().LevelOfDimension;
  unsigned Dimension = find(Levels, Level) - Levels.begin();
  Indices.emplace_back();
  Value *First = B.add(B.query("global_id", Dimension), B.begin(Level));
  Value *End = B.end(Level);
  B.loop(First, End, B.query("global_size", Dimension), "i", [&](Value *Index) {
    Indices[Level] = Index;
    strideOver(B, Tile, Indices);
  });
}

void kfe::buildPlainGPUVariant(Function &Iteration, KernelRecord Record) {
  unsigned Levels = levelCount(Iteration);
  for (unsigned Level : seq(Levels))
    Record.LevelOfDimension[Levels - 1 - Level] = Level;
  KernelBuilder B(Iteration, Record);
  startCopies(B);
  TileCaller Tile(B, Iteration);
  strideOver(B, Tile, {});
  storeGroupState(B, Tile.total());
  B.finish("GPU shape: coalesced work-items.");
  buildFoldKernel(Iteration, Record);
}
