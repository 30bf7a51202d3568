#include "pass/schedule/plan/Lanes.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/plan/Variant.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

#define DEBUG_TYPE "kfe-plan"

/// The estimate is rough, so lanes must promise this much to be chosen.
constexpr double MinGain = 1.3;

/// \p Normal as the first tile will run it.
static Candidate prepareForLanes(const Candidate &Normal, unsigned Level) {
  Candidate Peeled = Normal.thenAnyOf(PeelBoundaries(Level));
  std::optional<Candidate> Unrolled;
  if (hasPrivateArrays(Peeled))
    Unrolled = Peeled.then(UnrollShortLoops(/*nests=*/true));
  if (!Unrolled)
    Unrolled = Peeled.thenAnyOf(UnrollShortLoops());
  return Unrolled->thenAnyOf(
      {MergeStores(), SeparateRows(), StageRows(Level), UnrollRowWalks(Level)});
}

std::optional<LaneChoice> kfe::schedule::chooseLanes(const Candidate &Normal) {
  const Environment &Env = Normal.environment();
  Function &F = Normal.function();
  std::optional<LaneChoice> Best;
  if (!Env.allows(Vectorise.Name))
    return Best;
  for (unsigned Level : reverse(seq(levelCount(F)))) {
    if (!canVectorise(LaneShapes(F, Level), Env.Device))
      continue;
    Candidate Interior = prepareForLanes(Normal, Level);
    LaneShapes Shapes(Interior.function(), Level);
    Cost Estimate = estimateCost(Shapes, Env.Device, Env.Passes);
    LLVM_DEBUG({
      dbgs() << infoOf(F).Name << ": lanes across level " << Level << ": ";
      Estimate.print(dbgs());
      dbgs() << '\n';
    });
    if (canVectorise(Shapes, Env.Device) &&
        isQuickToBuild(Shapes, Env.Device) &&
        Estimate.InLanes * MinGain <= Estimate.Scalar &&
        (!Best || Estimate.InLanes < Best->Estimate.InLanes))
      Best = {Normal, Interior, Level, Estimate};
    // Each lane of a reduction must meet its iterations in their order.
    if (!F.getReturnType()->isVoidTy())
      break;
  }
  return Best;
}

Candidate kfe::schedule::inLanes(const Candidate &Scalar, unsigned Level,
                                 unsigned Lanes) {
  std::optional<Candidate> Wide =
      Scalar.thenAnyOf(ExpandMath()).then(Vectorise(Level, Lanes));
  assert(Wide && "canVectorise() has not been asked");
  return Wide->thenAnyOf({ShareDivisors(), SumBytes(), NarrowIntegers()});
}
