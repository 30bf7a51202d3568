#include "pass/schedule/plan/Lanes.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/plan/Variant.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

#define DEBUG_TYPE "kfe-plan"

/// The estimate is rough, so lanes must promise this much to be chosen.
constexpr double MinGain = 1.3;

/// Takes \p Next unless that rules out lanes. Code that comes from a scalar
/// evolution may have integers of any width.
static Candidate keepingLanes(const Candidate &Scalar, const Step &Next,
                              unsigned Level) {
  std::optional<Candidate> After = Scalar.then(Next);
  return After && canVectorise(LaneShapes(After->function(), Level),
                               Scalar.environment().Device)
             ? *After
             : Scalar;
}

/// \p Normal as the first tile will run it.
static Candidate prepareForLanes(const Candidate &Normal, unsigned Level) {
  Candidate Peeled = Normal.thenAnyOf(PeelBoundaries(Level));
  std::optional<Candidate> Unrolled;
  if (hasPrivateArrays(Peeled))
    Unrolled = Peeled.then(UnrollShortLoops(/*nests=*/true));
  if (!Unrolled)
    Unrolled = Peeled.thenAnyOf(UnrollShortLoops());
  const Candidate Hoisted =
      keepingLanes(Unrolled->thenAnyOf({MergeStores(), SeparateRows()}),
                   HoistRows(Level), Level);
  // Transposing what then runs so seldom would double the driver's build time.
  return Hoisted.uses(HoistRows)
             ? Hoisted.thenAnyOf(StageRows(Level))
             : Hoisted.thenAnyOf({StageRows(Level), UnrollRowWalks(Level)});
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
      // The loops that copy hoisted rows take little of the time.
      Best = {Normal, Interior, Level, Estimate,
              walksSeparateRows(Shapes, Env.Device,
                                Interior.uses(HoistRows) ? 2 : 1)};
    // Each lane of a reduction must meet its iterations in their order.
    if (!F.getReturnType()->isVoidTy())
      break;
  }
  if (Best && Best->WalksSeparateRows)
    Best->MostLanes = Env.Device.lanes();
  return Best;
}

static bool needsRegister(const Value &V, const LaneShapes &Shapes) {
  return V.getType()->isFloatingPointTy() && !Shapes.isUniform(&V);
}

/// The most floating-point values with lanes that \p Block keeps at a time.
static unsigned registerPressure(BasicBlock &Block, const LaneShapes &Shapes) {
  SmallPtrSet<Value *, 32> Live;
  auto Need = [&](Value *V) {
    if (needsRegister(*V, Shapes))
      Live.insert(V);
  };
  for (Instruction &I : Block)
    if (I.isUsedOutsideOfBlock(&Block) || any_of(I.users(), IsaPred<PHINode>))
      Need(&I);
  unsigned Most = 0;
  for (Instruction &I :
       reverse(make_range(Block.getFirstNonPHIIt(), Block.end()))) {
    Most = std::max(Most, Live.size());
    Live.erase(&I);
    for_each(I.operand_values(), Need);
  }
  return Most;
}

/// A second register for each value hides latency, unless it must be spilled.
/// A loop with more accumulators than registers spills either way.
static bool gainsFromTwoRegisters(const LaneShapes &Shapes,
                                  const Target &Device) {
  auto Carried = [&](Loop *L) -> unsigned {
    return count_if(L->getHeader()->phis(),
                    [&](PHINode &Phi) { return needsRegister(Phi, Shapes); });
  };
  return all_of(Shapes.function(),
                [&](BasicBlock &Block) {
                  return 2 * registerPressure(Block, Shapes) <=
                         Device.VectorRegisters;
                }) ||
         any_of(Shapes.loops().getLoopsInPreorder(),
                [&](Loop *L) { return Carried(L) > Device.VectorRegisters; });
}

unsigned kfe::schedule::chooseLaneCount(const LaneShapes &Shapes,
                                        const Target &Device) {
  auto IsWide = [&](Instruction &I) {
    return !Shapes.isUniform(&I) &&
           (addressUse(I) ? I.getAccessType()->getScalarSizeInBits() == 64
                          : I.getType()->isDoubleTy());
  };
  const unsigned Bits =
      any_of(instructions(Shapes.function()), IsWide) ? 64 : 32;
  const unsigned Lanes = std::min(2 * Device.VectorBits / Bits, MaxLanes);
  return gainsFromTwoRegisters(Shapes, Device)
             ? Lanes
             : std::min(Lanes, Device.RegisterBits / Bits);
}

Candidate kfe::schedule::inLanes(const Candidate &Scalar, unsigned Level,
                                 unsigned Lanes) {
  std::optional<Candidate> Wide = keepingLanes(Scalar, JamInnerLoops(), Level)
                                      .thenAnyOf(ExpandMath())
                                      .then(Vectorise(Level, Lanes));
  assert(Wide && "canVectorise() has not been asked");
  return Wide->thenAnyOf({ShareDivisors(), SumBytes(), NarrowIntegers()});
}
