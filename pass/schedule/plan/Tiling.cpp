#include "pass/schedule/plan/Tiling.h"

using namespace llvm;
using namespace kfe::schedule;

void Tiling::print(raw_ostream &OS) const {
  OS << "  columns: level " << ColumnLevel;
  if (RowLevel)
    OS << "\n  rows: level " << *RowLevel << ", in blocks of " << BlockRows;
  if (Depth)
    OS << "\n  inner loop: in blocks of " << Depth << ", over strips of "
       << StripTiles << " tiles";
  OS << '\n';
  for (const Tile &Each : Tiles)
    OS << "  tile " << Each.Rows << 'x' << Each.Columns
       << (Each.Repeats ? ", overlapping: " : ": ") << toPipeline(Each.Steps)
       << '\n';
}
