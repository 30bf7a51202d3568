// Two footprints meet if their distance, which the inner loops vary, can be
// made up by a few strides. An inner loop whose step is below the stride moves
// within a row, and widens the distance to an interval. One with a larger step
// moves down a column, and adds multiples of a period, which is the least such
// step. So the interval, taken modulo the period, must hold no multiple of the
// stride but zero that is within the window's reach.

#include "pass/analyse/dependence/Footprints.h"
#include "pass/analyse/dependence/Offsets.h"
#include "pass/analyse/ranges/SCEVRanges.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;

constexpr unsigned BoundBits = 64, MaxPairs = 48;
/// A dependence this near would fail the test for any useful window.
constexpr int64_t NearDistance = 15;
/// Accesses this close make one footprint, if the stride is not known.
constexpr int64_t MaxMergedBytes = 256;
/// Offsets are known modulo this, so it is a period too.
constexpr int64_t Modulus = int64_t(1) << 32;

static bool isKnownNumber(const SCEV *S, const Loop &L, ScalarEvolution &SE) {
  return S->getType()->isIntegerTy() && isKnownBefore(S, L, SE);
}

static const SCEV *counterOf(const Loop &L, ScalarEvolution &SE) {
  Type *Low = Type::getInt32Ty(SE.getContext());
  return SE.getAddRecExpr(SE.getZero(Low), SE.getOne(Low), &L,
                          SCEV::FlagAnyWrap);
}

static bool canCount(const Loop &Counted, const Loop &L, ScalarEvolution &SE) {
  return SCEVRanges::canBound(
      counterOf(Counted, SE), SE, BoundBits,
      [&](const SCEV *S) { return isKnownNumber(S, L, SE); });
}

std::optional<Footprint> FootprintTest::describe(Instruction &Access) const {
  const SCEV *Offset = lowOffset(*addressOf(Access), *SE);
  Footprint Found{Offset,
                  SE->getZero(Offset->getType()),
                  {},
                  int64_t(accessedBytes(Access)),
                  writesMemory(Access)};
  while (!isKnownNumber(Found.First, *L, *SE)) {
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(Found.First);
    if (!Counter || !Counter->isAffine() || !L->contains(Counter->getLoop()) ||
        !isKnownNumber(Counter->getOperand(1), *L, *SE) ||
        (Counter->getLoop() != L && !canCount(*Counter->getLoop(), *L, *SE)))
      return std::nullopt;
    if (Counter->getLoop() == L)
      Found.Stride = Counter->getOperand(1);
    else
      Found.Steps.emplace_back(Counter->getLoop(), Counter->getOperand(1));
    Found.First = Counter->getStart();
  }
  return Found;
}

/// Widens \p Into to cover \p Other, if they are parts of one element.
bool FootprintTest::absorb(Footprint &Into, const Footprint &Other) const {
  std::optional<int64_t> Shift = knownDistance(Into.First, Other.First, *SE);
  if (!Shift || Into.Stride != Other.Stride || Into.Steps != Other.Steps ||
      Into.IsWritten != Other.IsWritten)
    return false;
  const int64_t Bytes =
      std::max(Into.Bytes, *Shift + Other.Bytes) - std::min<int64_t>(*Shift, 0);
  const auto *Stride = dyn_cast<SCEVConstant>(Into.Stride);
  if (Bytes >
      (Stride ? std::abs(Stride->getAPInt().getSExtValue()) : MaxMergedBytes))
    return false;
  Into.Bytes = Bytes;
  if (*Shift < 0)
    Into.First = Other.First;
  return true;
}

/// Whether near iterations meet as their inner loops begin.
bool FootprintTest::surelyMeet(const Footprint &Written,
                               const Footprint &Other) const {
  const SCEV *Stride = Written.Stride;
  for (const SCEV *Step : make_second_range(Other.Steps))
    if (Other.Stride == Stride &&
        (Step == Stride || Step == SE->getNegativeSCEV(Stride)))
      return true;
  const bool Moves = !Other.Stride->isZero();
  return any_of(
      seq_inclusive(Moves ? -NearDistance : 0, NearDistance), [&](int64_t N) {
        const SCEV *Count = SE->getConstant(Stride->getType(), N, true);
        std::optional<int64_t> Shift = knownDistance(
            SE->getAddExpr(Written.First, SE->getMulExpr(Stride, Count)),
            Other.First, *SE);
        return (N != 0 || !Moves) && Shift && -Other.Bytes < *Shift &&
               *Shift < Written.Bytes;
      });
}

bool FootprintTest::add(ArrayRef<Instruction *> Accesses) {
  SmallVector<Footprint, 4> All;
  for (Instruction *Access : Accesses) {
    std::optional<Footprint> Own = describe(*Access);
    if (!Own || All.size() == MaxPairs)
      return false;
    if (none_of(All, [&](Footprint &Known) { return absorb(Known, *Own); }))
      All.push_back(*Own);
  }
  for (const Footprint &Written : All)
    for (const Footprint &Other : All) {
      if (!Written.IsWritten || (Other.IsWritten && &Other < &Written))
        continue;
      if (Written.Stride->isZero() || Pairs.size() == MaxPairs ||
          (Other.Stride != Written.Stride && !Other.Stride->isZero()) ||
          surelyMeet(Written, Other))
        return false;
      Pairs.emplace_back(Written, Other);
    }
  return all_of(make_second_range(Pairs), [&](const Footprint &Other) {
    return !Other.Stride->isZero() || canCount(*L, *L, *SE);
  });
}

namespace {

class TestEmitter {
public:
  TestEmitter(const Loop &L, ScalarEvolution &SE)
      : L(L), SE(SE), Before(*L.getLoopPreheader()->getTerminator()),
        Expander(SE, "footprint"), Math(Before, BoundBits), B(Math.IR),
        Ranges(Math, SE, [this](const SCEV *S) -> std::optional<Interval> {
          if (!isKnownNumber(S, this->L, this->SE))
            return std::nullopt;
          return Math.exactly(expand(S));
        }) {}

  void requireApart(const Footprint &Written, const Footprint &Other,
                    const SCEV *Window);
  Value *result() const { return Ranges.conditions(); }

private:
  Value *expand(const SCEV *S);
  Value *wide(const SCEV *S) { return Math.extend(expand(S), BoundBits); }
  Value *negate(Value *V) { return Math.subtract(Math.wide(0), V); }
  Value *magnitude(Value *V) { return Math.max(V, negate(V)); }
  Interval sweep(const Loop &Counted, Value *Step);
  Value *remainder(Value *V, Value *Period);

  const Loop &L;
  ScalarEvolution &SE;
  Instruction &Before;
  SCEVExpander Expander;
  IntervalBuilder Math;
  IRBuilderBase &B;
  SCEVRanges Ranges;
  DenseMap<const SCEV *, Value *> Expanded;
};

} // namespace

/// It may be poison if the accesses that use it do not run.
Value *TestEmitter::expand(const SCEV *S) {
  Value *&Result = Expanded[S];
  if (!Result)
    Result = Expander.expandCodeFor(S, nullptr, &Before);
  if (!isa<ConstantInt, FreezeInst>(Result))
    Result = B.CreateFreeze(Result);
  return Result;
}

Interval TestEmitter::sweep(const Loop &Counted, Value *Step) {
  Value *Far = Math.multiply(Step, Ranges.of(counterOf(Counted, SE)).High);
  Ranges.require(Math.isAtMost(magnitude(Far), Math.wide(Modulus)));
  return {Math.min(Far, Math.wide(0)), Math.max(Far, Math.wide(0))};
}

/// The remainder that is nearest to zero.
Value *TestEmitter::remainder(Value *V, Value *Period) {
  Value *Size = magnitude(V);
  Value *Nearest =
      Math.divide(Math.add(Size, Math.shiftRight(Period, 1)), Period);
  Value *Rest = Math.subtract(Size, Math.multiply(Nearest, Period));
  return B.CreateSelect(B.CreateIsNeg(V), negate(Rest), Rest);
}

void TestEmitter::requireApart(const Footprint &Written, const Footprint &Other,
                               const SCEV *Window) {
  Value *Zero = Math.wide(0), *Stride = magnitude(wide(Written.Stride));
  Value *Shift = wide(SE.getMinusSCEV(Other.First, Written.First));
  // Both intervals are open. The second also spans the moves down columns.
  Interval Distance{Math.subtract(Shift, Math.wide(Written.Bytes)),
                    Math.add(Shift, Math.wide(Other.Bytes))};
  // What does not move must clear the writes of all iterations.
  const bool Moves = !Other.Stride->isZero();
  if (!Moves)
    Distance = Math.add(Distance, sweep(L, negate(wide(Written.Stride))));
  Interval Whole = Distance;

  Value *Period = Math.wide(Modulus);
  SmallVector<Value *> LongSteps;
  auto AddSweep = [&](const Loop &Inner, Value *Step) {
    Interval Swept = sweep(Inner, Step);
    Value *IsLong = Math.isAtMost(Stride, magnitude(Step));
    Whole = Math.add(Whole, Swept);
    Distance = Math.add(Distance, Math.choose(IsLong, {Zero, Zero}, Swept));
    LongSteps.push_back(B.CreateSelect(IsLong, magnitude(Step), Zero));
    Period = B.CreateSelect(IsLong, Math.min(Period, magnitude(Step)), Period);
  };
  for (auto [Inner, Step] : Written.Steps)
    AddSweep(*Inner, negate(wide(Step)));
  for (auto [Inner, Step] : Other.Steps)
    AddSweep(*Inner, wide(Step));

  Value *Span = Math.subtract(wide(Window), Math.wide(1));
  Ranges.require(Math.contains({Zero, Math.wide(INT32_MAX)}, {Span, Span}));
  Span = Math.min(Span, Math.wide(INT32_MAX));
  Value *Reach = Moves ? Math.multiply(Stride, Span) : Zero;
  auto RequireWithin = [&](Interval X, Value *Limit) {
    Value *Room = Math.subtract(Limit, Reach);
    Ranges.require(Math.contains({negate(Room), Room}, X));
  };
  RequireWithin(Whole, Math.wide(Modulus));
  if (!LongSteps.empty()) {
    for (Value *Step : LongSteps)
      Ranges.require(B.CreateICmpEQ(remainder(Step, Period), Zero));
    Value *Width = Math.subtract(Distance.High, Distance.Low);
    Distance.Low = remainder(Distance.Low, Period);
    Distance.High = Math.add(Distance.Low, Width);
    RequireWithin(Distance, Period);
  }
  Value *Clears = Math.isAtMost(Reach, Distance.Low);
  Clears = B.CreateOr(Clears, Math.isAtMost(Distance.High, negate(Reach)));
  if (Moves)
    Clears =
        B.CreateOr(Clears, Math.contains({negate(Stride), Stride}, Distance));
  Ranges.require(Clears);
}

Value *FootprintTest::emit(const SCEV *Window) const {
  TestEmitter Test(*L, *SE);
  for (const auto &[Written, Other] : Pairs)
    Test.requireApart(Written, Other, Window);
  return Test.result();
}
