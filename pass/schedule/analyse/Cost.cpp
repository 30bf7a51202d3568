#include "pass/schedule/analyse/Cost.h"
#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/analyse/Boxes.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

/// What transposing in registers leaves of the cost of a gather or scatter.
constexpr double TransposedShare = 0.3;
constexpr double HighProductCost = 2;
/// Lanes idle while the slowest finishes a divergent loop.
constexpr double IdleFactor = 1.5;
/// Loops that parameters bound tend to be long; those that data bounds, short.
constexpr double LongCount = 256, ShortCount = 12;

/// Whether \p L starts a radius below something, as a stencil's loop does.
static bool isWindow(const Loop &L) {
  return any_of(L.getHeader()->phis(), [&](PHINode &Phi) {
    Value *Start = Phi.getIncomingValueForBlock(L.getLoopPredecessor());
    return match(Start, m_Sub(m_Value(), m_Value()));
  });
}

/// Whether \p Block begins a long loop that waits for its own last result.
static bool waitsForItself(BasicBlock &Block, const LoopInfo &Loops,
                           ScalarEvolution &SE) {
  const Loop *L = Loops.getLoopFor(&Block);
  return L && L->isInnermost() && L->getHeader() == &Block &&
         expectedCount(*L, SE) >= LongCount &&
         any_of(Block.phis(), [](PHINode &Phi) {
           return Phi.getType()->isFloatingPointTy();
         });
}

double kfe::schedule::expectedCount(const Loop &L, ScalarEvolution &SE) {
  if (unsigned Known = SE.getSmallConstantTripCount(&L))
    return Known;
  if (unsigned Most = SE.getSmallConstantMaxTripCount(&L);
      Most != 0 && Most < ShortCount)
    return Most;
  return isBoundable(SE.getSymbolicMaxBackedgeTakenCount(&L), SE) &&
                 !isWindow(L)
             ? LongCount
             : ShortCount;
}

bool kfe::schedule::mayReach(const Loop &L, unsigned Count,
                             ScalarEvolution &SE) {
  const unsigned Most = SE.getSmallConstantMaxTripCount(&L);
  return (Most == 0 || Most >= Count) && !isWindow(L);
}

double kfe::schedule::expectedRuns(const BasicBlock &Block,
                                   const LoopInfo &Loops, ScalarEvolution &SE) {
  double Runs = 1;
  for (Loop *L = Loops.getLoopFor(&Block); L; L = L->getParentLoop())
    Runs *= expectedCount(*L, SE);
  return Runs;
}

static SmallVector<std::unique_ptr<LaneShapes>, 2>
otherLevels(const LaneShapes &Shapes) {
  SmallVector<std::unique_ptr<LaneShapes>, 2> Others;
  for (unsigned Level : seq(levelCount(Shapes.function())))
    if (Level != Shapes.level())
      Others.push_back(std::make_unique<LaneShapes>(Shapes.function(), Level));
  return Others;
}

/// Whether another level's iterations all load what \p I does, in a loop.
static bool isReused(const Instruction &I,
                     ArrayRef<std::unique_ptr<LaneShapes>> Others) {
  return any_of(Others, [&](const auto &Other) {
    return isa<LoadInst>(I) && Other->isUniform(&I) &&
           Other->loops().getLoopFor(I.getParent());
  });
}

/// Whether another level's iterations touch adjacent elements, so that a block
/// of them can be transposed in registers.
static bool isTransposable(Instruction &I, const LaneShapes &Shapes,
                           ArrayRef<std::unique_ptr<LaneShapes>> Others) {
  int64_t Size = I.getDataLayout().getTypeStoreSize(I.getAccessType());
  return !Shapes.diverges() && Shapes.of(*addressUse(I)).isAffine() &&
         any_of(Others, [&](const auto &Other) {
           return !Other->diverges() &&
                  Other->of(*addressUse(I)).Stride == Size;
         });
}

/// Whether \p V repeats within a vector, as the colours of a chessboard do.
static bool alternates(const Value *V, const LaneShapes &Shapes,
                       unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 5, MaxPeriod = 16;
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || Shapes.of(V).Kind != Shape::Varying || Depth == MaxDepth ||
      !isa<BinaryOperator, CastInst, ICmpInst>(I))
    return false;
  const APInt *Period = nullptr;
  if (Shapes.of(I->getOperand(0)).isAffine() &&
      (isa<TruncInst>(I) ? I->getType()->isIntegerTy(1)
                         : (I->isIntDivRem() || I->isBitwiseLogicOp()) &&
                               match(I->getOperand(1), m_APInt(Period)) &&
                               Period->ule(MaxPeriod)))
    return true;
  return any_of(I->operand_values(), [&](const Value *Operand) {
    return alternates(Operand, Shapes, Depth + 1);
  });
}

/// Masked accesses are fast only when all lanes or none make them.
static bool isAlwaysMixed(BasicBlock *Block, const LaneShapes &Shapes) {
  BasicBlock *Before = Shapes.maskOwner(Block)->getSinglePredecessor();
  return Before && Shapes.diverges(*Before) &&
         alternates(Before->getTerminator()->getOperand(0), Shapes);
}

static double accessCost(Instruction &I, const LaneShapes &Shapes,
                         const Target &Device) {
  const double Width = Device.lanes();
  Value *Address = *addressUse(I);
  Shape Place = Shapes.of(Address);
  bool PaysForMask = Device.MaskedCost != 0 && Shapes.isMasked(I.getParent());
  if (I.isAtomic())
    return Device.AtomicCost;
  if (Place.isUniform() && isa<AllocaInst>(getUnderlyingObject(Address)))
    return 1 / Width;
  double Size = I.getDataLayout().getTypeStoreSize(I.getAccessType());
  double Apart = Place.Stride ? std::abs(double(*Place.Stride)) / Size : 0;
  if (Apart >= 1 && Apart <= MaxInterleavedStride &&
      !(PaysForMask && isAlwaysMixed(I.getParent(), Shapes)))
    return PaysForMask ? 1 : (2 * Apart - 1) / Width;
  if (PaysForMask)
    return Device.MaskedCost;
  return isa<LoadInst>(I) ? Device.GatherCost : Device.ScatterCost;
}

static bool hasDistantLanes(Instruction &I, const LaneShapes &Shapes) {
  const Shape Place = Shapes.of(addressOf(I));
  return !isa<AllocaInst>(rootOf(addressOf(I))) &&
         (!Place.Stride || uint64_t(std::abs(*Place.Stride)) >
                               MaxInterleavedStride * accessedBytes(I));
}

bool kfe::schedule::isStrided(Instruction &I, const LaneShapes &Shapes) {
  return isa<LoadInst, StoreInst>(I) && !Shapes.isMasked(I.getParent()) &&
         Shapes.of(addressOf(I)).isAffine() && hasDistantLanes(I, Shapes);
}

bool kfe::schedule::isScattered(Instruction &I, const LaneShapes &Shapes) {
  return hasDistantLanes(I, Shapes) && !isReused(I, otherLevels(Shapes));
}

uint64_t kfe::schedule::stepAlongRow(Instruction &I, const Loop &L,
                                     const LaneShapes &Shapes,
                                     ScalarEvolution &SE) {
  if (!isStrided(I, Shapes))
    return 0;
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(lowOffset(*addressOf(I), SE));
  const auto *Step = Walk && Walk->getLoop() == &L
                         ? dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE))
                         : nullptr;
  return Step && !isReused(I, otherLevels(Shapes))
             ? Step->getAPInt().abs().getZExtValue()
             : 0;
}

/// The strided accesses of \p Block that have a neighbour of their kind, with
/// what transpose-runs leaves of their cost.
static DenseMap<Instruction *, double> runCosts(BasicBlock &Block,
                                                const LaneShapes &Shapes,
                                                const Target &Device,
                                                ScalarEvolution &SE) {
  SmallVector<std::pair<Instruction *, const SCEV *>> Strided;
  for (Instruction &I : Block)
    if (Device.TransposedCost != 0 && isStrided(I, Shapes))
      Strided.emplace_back(&I, expandedAddress(*addressOf(I), SE));
  DenseMap<Instruction *, double> Costs;
  for (auto [I, Address] : Strided) {
    const int64_t Size = accessedBytes(*I);
    // A gather serves a lone access, and the others share the saving.
    const double Length = count_if(Strided, [&](const auto &Other) {
      std::optional<int64_t> Bytes = knownDistance(Address, Other.second, SE);
      return Other.first->getOpcode() == I->getOpcode() && Bytes &&
             std::abs(*Bytes) < Size * Device.runLength(Size);
    });
    if (Length > 1)
      Costs[I] = std::max(Device.TransposedCost, Device.GatherCost / Length);
  }
  return Costs;
}

/// Whether share-divisors will turn the vector form of \p I into a product.
static bool hasSharedDivisor(const Instruction &I, const LaneShapes &Shapes) {
  return I.isIntDivRem() && I.getType()->isIntegerTy(32) &&
         !isa<Constant>(I.getOperand(1)) && Shapes.isUniform(I.getOperand(1));
}

static Cost operationCost(const Instruction &I, const LaneShapes &Shapes,
                          double Width) {
  double Scalar = scalarCost(I);
  if (isHighProduct(I))
    return {Scalar, HighProductCost};
  if (hasSharedDivisor(I, Shapes))
    return {Scalar, 3 * Scalar / Width};
  // No vector instruction divides integers, or multiplies long ones.
  if (I.isIntDivRem() && !isa<Constant>(I.getOperand(1)))
    return {Scalar, Scalar + 2};
  if (I.getOpcode() == Instruction::Mul && I.getType()->isIntegerTy(64))
    return {Scalar, Scalar};
  return {Scalar, Scalar / Width};
}

static bool staysScalarOnHost(Instruction &I, const LaneShapes &Shapes) {
  if (isTranscendental(I))
    return !Shapes.isMasked(I.getParent());
  return isa<LoadInst>(I) && Shapes.of(*addressUse(I)).Kind == Shape::Varying;
}

static bool isGuardedSlowMath(Instruction &I, const LaneShapes &Shapes) {
  return isTranscendental(I) && !hasSeries(I) && Shapes.isMasked(I.getParent());
}

Cost kfe::schedule::estimateCost(const LaneShapes &Shapes, const Target &Device,
                                 Optimiser &Passes) {
  const double Width = Device.lanes();
  Function &F = Shapes.function();
  auto Others = otherLevels(Shapes);
  Cost Total;
  for (BasicBlock &Block : F) {
    double Runs = expectedRuns(Block, Passes.get<LoopAnalysis>(F),
                               Passes.get<ScalarEvolutionAnalysis>(F));
    double LaneRuns = Runs;
    for (Loop *L = Shapes.loops().getLoopFor(&Block); L; L = L->getParentLoop())
      LaneRuns *= Shapes.diverges(*L) ? IdleFactor : 1;
    if (waitsForItself(Block, Passes.get<LoopAnalysis>(F),
                       Passes.get<ScalarEvolutionAnalysis>(F))) {
      Total.Scalar += Runs * Device.Latency;
      Total.InLanes += LaneRuns * Device.Latency / (2 * Width);
      Total.StaysScalarOnHost |= none_of(Block, [](Instruction &I) {
        return isa<FPMathOperator>(I) && I.hasAllowReassoc();
      });
    }
    const auto InRuns =
        runCosts(Block, Shapes, Device, Passes.get<ScalarEvolutionAnalysis>(F));
    for (Instruction &I : Block) {
      // Counting and addressing cost little either way.
      bool IsAccess = addressUse(I);
      if (!IsAccess && (Shapes.of(&I).Kind != Shape::Varying ||
                        isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst,
                            InsertValueInst, ReturnInst>(I)))
        continue;
      Cost One = operationCost(I, Shapes, Width);
      if (IsAccess)
        One.Memory = One.InLanes = Shapes.isUniform(&I) || isReused(I, Others)
                                       ? 0.5 / Width
                                       : accessCost(I, Shapes, Device);
      if (IsAccess && One.InLanes >= Device.GatherCost)
        One.InLanes = isTransposable(I, Shapes, Others)
                          ? One.InLanes * TransposedShare
                          : InRuns.lookup_or(&I, One.InLanes);
      Total.Scalar += Runs * One.Scalar;
      Total.InLanes += LaneRuns * One.InLanes;
      Total.Memory += LaneRuns * One.Memory;
      Total.StaysScalarOnHost |= staysScalarOnHost(I, Shapes);
      Total.GuardsSlowMath |= isGuardedSlowMath(I, Shapes);
    }
  }
  return Total;
}

bool kfe::schedule::isQuickToBuild(const LaneShapes &Shapes,
                                   const Target &Device) {
  // Drivers take more than linear time over branches.
  constexpr unsigned PerBranch = 5, MaxSize = 3000;
  unsigned Size = 0;
  for (Instruction &I : instructions(Shapes.function())) {
    ++Size;
    Use *Address = addressUse(I);
    if (!Address || Shapes.isUniform(*Address))
      continue;
    if (Shapes.isMasked(I.getParent()))
      Size += Device.lanes() * PerBranch;
    else if (accessCost(I, Shapes, Device) >= Device.GatherCost)
      Size += Device.lanes();
  }
  return Size <= MaxSize;
}

bool kfe::schedule::walksSeparateRows(const LaneShapes &Shapes,
                                      const Target &Device, unsigned MinDepth) {
  auto Others = otherLevels(Shapes);
  return any_of(instructions(Shapes.function()), [&](Instruction &I) {
    return addressUse(I) && !Shapes.isUniform(&I) &&
           Shapes.loops().getLoopDepth(I.getParent()) >= MinDepth &&
           !isReused(I, Others) &&
           accessCost(I, Shapes, Device) >= Device.GatherCost;
  });
}

bool kfe::schedule::mayIdleLanes(const LaneShapes &Shapes, Optimiser &Passes) {
  Function &F = Shapes.function();
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  return any_of(instructions(F), [&](Instruction &I) {
    const Loop *L = Passes.get<LoopAnalysis>(F).getLoopFor(I.getParent());
    return L && (addressUse(I) || I.isIntDivRem()) && !Shapes.isUniform(&I) &&
           Shapes.diverges(*Shapes.loops().getLoopFor(I.getParent())) &&
           !isBoundable(SE.getBackedgeTakenCount(L), SE);
  });
}

bool kfe::schedule::isUneven(Function &F) {
  return any_of(seq(levelCount(F)), [&](unsigned Level) {
    LaneShapes Shapes(F, Level);
    return any_of(Shapes.loops().getLoopsInPreorder(),
                  [&](Loop *L) { return Shapes.isMasked(L->getHeader()); });
  });
}

bool kfe::schedule::hasOnlyStoredCounts(Function &F, Optimiser &Passes) {
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  auto IsLoaded = [](const SCEV *Term) {
    const auto *Unknown = dyn_cast<SCEVUnknown>(Term);
    return Unknown && isa<LoadInst>(Unknown->getValue());
  };
  return all_of(Passes.get<LoopAnalysis>(F), [&](Loop *L) {
    return SE.hasLoopInvariantBackedgeTakenCount(L) &&
           SCEVExprContains(SE.getBackedgeTakenCount(L), IsLoaded);
  });
}

void Cost::print(raw_ostream &OS) const {
  OS << format("scalar %.2f, in lanes %.2f, memory %.2f", Scalar, InLanes,
               Memory);
  if (StaysScalarOnHost)
    OS << ", stays scalar on the host";
  if (GuardsSlowMath)
    OS << ", guards slow math";
}
