#include "pass/schedule/Iteration.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/Sections.h"
#include "pass/schedule/Shapes.h"
#include "pass/schedule/Tile.h"

using namespace llvm;
using namespace kfe;

void kfe::buildPlainCPUVariant(Function &Iteration, KernelRecord Record) {
  KernelBuilder B(Iteration, Record);
  startCopies(B);
  TileCaller Tile(B, Iteration);
  unsigned Last = levelCount(Iteration) - 1;
  Value *Total = B.count(0);
  for (unsigned Level : seq(Last))
    Total = B.multiply(Total, B.count(Level + 1));
  Value *Share = B.divideUp(Total, B.query("global_size", 0));
  Value *Begin = B.multiply(B.query("global_id", 0), Share);
  Value *End = B.min(B.add(Begin, Share), Total);
  B.advance(Begin, End, "run", [&](Value *Position) {
    Values Indices(Last + 1);
    Value *Rest = Position;
    for (unsigned Level = Last; Level != 0; --Level) {
      Indices[Level] = B.CreateURem(Rest, B.count(Level));
      Rest = B.CreateUDiv(Rest, B.count(Level));
    }
    Indices[0] = B.add(Rest, B.begin(0));
    Value *First = Indices[Last];
    Value *Length =
        B.min(B.CreateSub(End, Position), B.CreateSub(B.end(Last), First));
    B.loop(First, B.add(First, Length), 1, "i", [&](Value *Index) {
      Indices[Last] = Index;
      Tile.call(Indices);
    });
    return B.add(Position, Length);
  });
  storeGroupState(B, Tile.total());
  B.finish("CPU shape: contiguous chunks.");
  buildFoldKernel(Iteration, Record);
}
