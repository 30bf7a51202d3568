// A loop may go through the same row in each of its iterations, as attention
// does through a query for every key. With a row for each lane, every access
// would be a gather. So the row is copied before the loop, and back after it,
// as LICM does with a single element. Vectorise lays the copy out by lane.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Boxes.h"
#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// A copy repays itself if the row is used this often.
constexpr double MinUses = 8;
/// The copies share the private memory that is free. With less room than this
/// for each, too many rows would fail the test.
constexpr uint64_t MinRowBytes = 4 << 10, MaxRowBytes = 16 << 10;

namespace {

/// An inner loop that runs alike in every iteration of the loop around it.
struct Walk {
  Loop *Inner;
  const SCEV *Count;
  /// Skips the loop, or is null.
  BranchInst *Guard;
};

/// The accesses of a walk that have one address.
struct Row {
  Walk Along;
  const SCEVAddRecExpr *Address;
  SmallVector<Instruction *, 2> Accesses;

  Type *element() const { return accessedType(*Accesses.front()); }
  uint64_t elementBytes() const { return accessedBytes(*Accesses.front()); }
  bool isWritten() const { return any_of(Accesses, IsaPred<StoreInst>); }
};

/// What the copying loops need, computed before the outer loop.
struct Copy {
  const Row &Of;
  AllocaInst *Memory;
  Value *Array, *First, *Step, *Count;
  Instruction &Before, &After;
};

} // namespace

static std::optional<Walk> asWalk(Loop &Inner, DominatorTree &Dominators,
                                  ScalarEvolution &SE) {
  const Loop &Outer = *Inner.getParentLoop();
  std::optional<InnerLoop> Counted = countInnerLoop(Inner, SE);
  if (!Inner.isInnermost() || !Counted || !isFixedForLaunch(Counted->Count, SE))
    return std::nullopt;
  BasicBlock *Entry = Inner.getLoopPreheader();
  if (Dominators.dominates(Entry, Outer.getLoopLatch()))
    return Walk{&Inner, Counted->Count, nullptr};
  Entry = Entry->getSinglePredecessor();
  auto *Guard = Entry ? dyn_cast<BranchInst>(Entry->getTerminator()) : nullptr;
  if (!Guard || !Guard->isConditional() ||
      !Outer.isLoopInvariant(Guard->getCondition()) ||
      !Dominators.dominates(Entry, Outer.getLoopLatch()))
    return std::nullopt;
  return Walk{&Inner, Counted->Count, Guard};
}

/// Whether nothing else in the outer loop can see that \p R has moved.
static bool isIsolated(const Row &R, ScalarEvolution &SE) {
  Value *Root = rootOf(addressOf(*R.Accesses.front()));
  auto *Array = dyn_cast<Argument>(Root);
  if (!Array || !Array->hasNoAliasAttr() || isSectionReduction(*Array))
    return false;
  SmallVector<Instruction *> All = accessesOf(*Array);
  erase_if(All, [&](Instruction *I) {
    return !R.Along.Inner->getParentLoop()->contains(I);
  });
  if (all_of(All, IsaPred<LoadInst>))
    return true;
  const auto *Step = dyn_cast<SCEVConstant>(R.Address->getStepRecurrence(SE));
  return All.size() == R.Accesses.size() && Step &&
         Step->getAPInt().abs().uge(R.elementBytes());
}

/// The rows that \p Along touches throughout, and that lanes would gather.
static SmallVector<Row, 2> rowsOf(const Walk &Along, const LaneShapes &Shapes,
                                  DominatorTree &Dominators,
                                  ScalarEvolution &SE) {
  const Loop &Inner = *Along.Inner;
  SmallVector<Row, 2> Rows;
  for (Instruction *I : instructionsIn(Inner)) {
    if (!isa<LoadInst, StoreInst>(I) || I->isAtomic() ||
        !Dominators.dominates(I->getParent(), Inner.getLoopLatch()))
      continue;
    const SCEVAddRecExpr *Address =
        asRepeatedWalk(expandedAddress(*addressOf(*I), SE), Inner, SE);
    if (!Address || !Address->isAffine() || !isScattered(*I, Shapes))
      continue;
    Row *Own = find_if(Rows, [&](const Row &R) {
      return R.Address == Address && R.element() == accessedType(*I);
    });
    if (Own == Rows.end())
      Own = &Rows.emplace_back(Row{Along, Address, {}});
    Own->Accesses.push_back(I);
  }
  erase_if(Rows, [&](const Row &R) { return !isIsolated(R, SE); });
  return Rows;
}

/// Only outermost loops count. Below a deeper one, lanes would take too many
/// iterations at a time to keep the cores busy.
static SmallVector<Row, 2> findRows(Function &F, unsigned Level,
                                    Optimiser &Passes) {
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  auto &Dominators = Passes.get<DominatorTreeAnalysis>(F);
  const LaneShapes Shapes(F, Level);
  SmallVector<Row, 2> Rows;
  for (Loop *Outer : Passes.get<LoopAnalysis>(F)) {
    if (Outer->getExitingBlock() != Outer->getLoopLatch() ||
        expectedCount(*Outer, SE) < MinUses)
      continue;
    for (Loop *Inner : *Outer)
      if (std::optional<Walk> Along = asWalk(*Inner, Dominators, SE))
        append_range(Rows, rowsOf(*Along, Shapes, Dominators, SE));
  }
  return Rows;
}

static uint64_t freePrivateBytes(Function &F, const Target &Device) {
  uint64_t Used = 0;
  for (Instruction &I : F.getEntryBlock())
    if (auto *Array = dyn_cast<AllocaInst>(&I))
      Used += *Array->getAllocationSize(F.getDataLayout());
  return Device.PrivateBytes - std::min<uint64_t>(Used, Device.PrivateBytes);
}

/// Points the row's accesses to a new array of \p Capacity elements.
static Copy redirect(const Row &R, uint64_t Capacity, ScalarEvolution &SE) {
  const Loop &Inner = *R.Along.Inner, &Outer = *Inner.getParentLoop();
  Instruction &Before = *Outer.getLoopPreheader()->getTerminator();
  Value *Array = rootOf(addressOf(*R.Accesses.front()));
  SCEVExpander Expander(SE, "row");
  auto Expand = [&](const SCEV *S, Instruction &At) {
    return Expander.expandCodeFor(S, nullptr, &At);
  };
  Emitter B(Before.getContext());
  B.SetInsertPoint(&Before);
  Value *Count = Expand(R.Along.Count, Before);
  if (BranchInst *Guard = R.Along.Guard) {
    Value *Runs = Guard->getCondition();
    if (Guard->getSuccessor(0) != Inner.getLoopPreheader())
      Runs = B.CreateNot(Runs);
    Count = B.CreateSelect(Runs, Count, B.getInt64(0));
  }
  AllocaInst *Memory = B.variable(ArrayType::get(R.element(), Capacity),
                                  Array->getName() + "_row");
  Memory->setAlignment(Align(R.elementBytes()));
  setPrivateArray(*Memory);
  const Copy Made{R,
                  Memory,
                  Array,
                  Expand(SE.removePointerBase(R.Address->getStart()), Before),
                  Expand(R.Address->getStepRecurrence(SE), Before),
                  Count,
                  Before,
                  *Outer.getExitBlock()->getFirstInsertionPt()};

  const SCEV *Position =
      SE.getAddRecExpr(SE.getZero(B.getInt64Ty()), SE.getOne(B.getInt64Ty()),
                       &Inner, SCEV::FlagNUW);
  for (Instruction *Access : R.Accesses) {
    B.SetInsertPoint(Access);
    addressUse(*Access)->set(
        B.CreateGEP(R.element(), Memory, Expand(Position, *Access)));
  }
  return Made;
}

static void move(const Copy &C, bool IsInward) {
  Type *Element = C.Of.element();
  const Align Alignment = getLoadStoreAlignment(C.Of.Accesses.front());
  insertBefore(IsInward ? C.Before : C.After, [&](Emitter &B) {
    B.loop(B.getInt64(0), C.Count, 1, "element", [&](Value *Position) {
      Value *From = B.CreateGEP(Element, C.Memory, Position);
      Value *To = B.CreatePtrAdd(
          C.Array, B.CreateAdd(C.First, B.CreateMul(C.Step, Position)));
      if (IsInward)
        std::swap(From, To);
      B.CreateAlignedStore(B.CreateAlignedLoad(Element, From, Alignment), To,
                           Alignment);
    });
  });
}

static bool hoistRows(Body &Subject, const Step &Given,
                      const Environment &Env) {
  Function &F = *Subject.F;
  const SmallVector<Row, 2> Rows = findRows(F, Given.get("level"), Env.Passes);
  if (Rows.empty())
    return false;
  const uint64_t Room =
      std::min(freePrivateBytes(F, Env.Device) / Rows.size(), MaxRowBytes);
  if (Room < MinRowBytes)
    return false;

  auto &SE = Env.Passes.get<ScalarEvolutionAnalysis>(F);
  SmallVector<Copy, 2> Copies;
  for (const Row &R : Rows) {
    uint64_t Capacity = SE.getSmallConstantMaxTripCount(R.Along.Inner);
    if (Capacity == 0 || Capacity > Room / R.elementBytes()) {
      if (isa<SCEVConstant>(R.Along.Count))
        return false;
      Capacity = Room / R.elementBytes();
      addPrecondition(Subject, SE, [&](BoxRanges &Test) {
        Test.Ranges.require(Test.Math.isAtMost(
            Test.Ranges.of(R.Along.Count).High, Test.Math.wide(Capacity)));
      });
    }
    Copies.push_back(redirect(R, Capacity, SE));
  }
  // One loop's end may be the next one's start, and both may use the same row.
  for (const Copy &C : Copies)
    if (C.Of.isWritten())
      move(C, /*IsInward=*/false);
  for (const Copy &C : Copies)
    move(C, /*IsInward=*/true);
  Env.Passes.run(F, "mem2reg");
  return hoistAndNormalise(F, Env.Passes);
}

static constexpr Parameter Parameters[] = {Parameter::level("level")};
const Transformation kfe::schedule::HoistRows{"hoist-rows", hoistRows,
                                              Form::Normal, Parameters};
