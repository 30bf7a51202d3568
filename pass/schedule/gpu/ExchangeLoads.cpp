// The work-items of a square group make loads for each other, and pass the
// values through local memory.
//
// A load whose lanes are far apart along dimension 0, but adjacent along
// dimension 1, coalesces if each work-item makes it for its mirror image in the
// group's diagonal. Many loads of neighbours along dimension 0 become one of a
// window, which is as wide as the row of work-items needs.

#include "pass/analyse/dependence/Offsets.h"
#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/gpu/Transformations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Each takes a square or a window of local memory.
constexpr unsigned MaxExchanges = 4;
/// A cache serves fewer neighbours well enough.
constexpr unsigned MinNeighbours = 7, MaxWindowSpan = 32;

/// Adds to \p Steps what computes \p V, if that is mere arithmetic.
static bool findSteps(Value *V, SmallSetVector<Instruction *, 16> &Steps) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || Steps.contains(I))
    return true;
  return !isa<PHINode>(I) && !I->mayReadOrWriteMemory() &&
         all_of(I->operand_values(),
                [&](Value *Part) { return findSteps(Part, Steps); }) &&
         Steps.insert(I);
}

/// Whether all iterations make \p Load, of an array that none writes.
static bool canMove(LoadInst &Load, const LaneShapes &Shapes) {
  BasicBlock *Block = Load.getParent();
  return Load.isSimple() && readsConstantArray(Load) &&
         !Shapes.isMasked(Block) && !Shapes.loops().getLoopFor(Block);
}

static void transpose(LoadInst &Load, ArrayRef<Argument *> Indices,
                      unsigned Side) {
  Emitter B(Load.getContext());
  B.SetInsertPoint(&Load);
  Value *Own[] = {B.query("local_id", 0), B.query("local_id", 1)};
  DenseMap<Value *, Value *> Mirrored;
  for (unsigned Dimension : {0, 1})
    Mirrored[Indices[Dimension]] = B.add(
        B.CreateNUWSub(Indices[Dimension], Own[Dimension]), Own[1 - Dimension]);
  SmallSetVector<Instruction *, 16> Steps;
  findSteps(Load.getPointerOperand(), Steps);
  Steps.insert(&Load);
  for (Instruction *Step : Steps) {
    Instruction *Copy = B.Insert(Step->clone());
    for (Use &Operand : Copy->operands())
      Operand = Mirrored.lookup_or(Operand, Operand.get());
    Mirrored[Step] = Copy;
  }

  // The padding puts a column's elements in different banks.
  Type *Element = Load.getType();
  Value *Square = B.localArray(Element, uint64_t(Side) * (Side + 1), "square");
  auto At = [&](Value *Row, Value *Column) {
    return B.CreateGEP(Element, Square,
                       B.add(B.multiply(Row, Side + 1), Column));
  };
  B.barrier();
  B.CreateStore(Mirrored[&Load], At(Own[1], Own[0]));
  B.barrier();
  Load.replaceAllUsesWith(B.CreateLoad(Element, At(Own[0], Own[1])));
  Load.eraseFromParent();
}

namespace {
/// Loads of one block, in its order, with their distance from the first in
/// elements.
using Window = SmallVector<std::pair<LoadInst *, int64_t>>;
} // namespace

static void shareWindow(const Window &Loads, unsigned Side) {
  auto [Low, High] = std::ranges::minmax(to_vector(make_second_range(Loads)));
  const uint64_t Width = Side + High - Low;
  LoadInst &Lead = *Loads.front().first;
  Type *Element = Lead.getType();
  Emitter B(Lead.getContext());
  B.SetInsertPoint(&Lead);
  Value *Column = B.query("local_id", 0);
  Value *Row =
      B.CreateGEP(Element, B.localArray(Element, Side * Width, "window"),
                  B.multiply(B.query("local_id", 1), Width));
  B.barrier();
  // The last round steps back to end with the window. Some places are then
  // written twice, with a barrier between.
  for (uint64_t Start = 0; Start < Width; Start += Side) {
    const int64_t Shift = std::min(Start, Width - Side);
    Value *From =
        B.CreateGEP(Element, Lead.getPointerOperand(), B.getInt64(Low + Shift));
    if (uint64_t(Shift) != Start)
      B.barrier();
    B.CreateStore(B.CreateAlignedLoad(
                      Element, From,
                      commonAlignment(Lead.getAlign(), accessedBytes(Lead))),
                  B.CreateGEP(Element, Row, B.add(Column, Shift)));
  }
  B.barrier();
  for (auto [Load, Distance] : Loads) {
    B.SetInsertPoint(Load);
    Load->replaceAllUsesWith(B.CreateLoad(
        Element, B.CreateGEP(Element, Row, B.add(Column, Distance - Low))));
    Load->eraseFromParent();
  }
}

static void addToWindow(LoadInst &Load, SmallVectorImpl<Window> &Windows,
                        ScalarEvolution &SE) {
  const int64_t Size = accessedBytes(Load);
  for (Window &Each : Windows) {
    LoadInst &Lead = *Each.front().first;
    std::optional<int64_t> Bytes =
        knownDistance(expandedAddress(*Lead.getPointerOperand(), SE),
                      expandedAddress(*Load.getPointerOperand(), SE), SE);
    if (Bytes && *Bytes % Size == 0 &&
        std::abs(*Bytes / Size) <= MaxWindowSpan &&
        Lead.getType() == Load.getType() &&
        Lead.getParent() == Load.getParent()) {
      Each.emplace_back(&Load, *Bytes / Size);
      return;
    }
  }
  Windows.push_back({{&Load, 0}});
}

static bool exchangeLoads(Body &Subject, const Step &Given,
                          const Environment &Env) {
  Function &F = *Subject.F;
  const LaneShapes X(F, Given.get("x")), Y(F, Given.get("y"));
  SmallVector<LoadInst *> Transposed;
  SmallVector<Window, 0> Windows;
  for (Instruction &I : instructions(F)) {
    auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || !canMove(*Load, X) || !canMove(*Load, Y))
      continue;
    const int64_t Size = accessedBytes(I);
    SmallSetVector<Instruction *, 16> Steps;
    if (X.of(addressOf(I)).Stride == Size)
      addToWindow(*Load, Windows, Env.Passes.get<ScalarEvolutionAnalysis>(F));
    else if (isStrided(I, X) && Y.of(addressOf(I)).Stride == Size &&
             findSteps(addressOf(I), Steps))
      Transposed.push_back(Load);
  }
  erase_if(Windows,
           [](const Window &Each) { return Each.size() < MinNeighbours; });
  const size_t Count = Transposed.size() + Windows.size();
  if (Count == 0 || Count > MaxExchanges || !F.getReturnType()->isVoidTy())
    return false;
  for (LoadInst *Load : Transposed)
    transpose(*Load, {indexOf(F, X.level()), indexOf(F, Y.level())},
              Given.get("side"));
  for (const Window &Each : Windows)
    shareWindow(Each, Given.get("side"));
  return true;
}

static constexpr Parameter Parameters[] = {
    {"side", 16, 2, 32}, Parameter::level("x"), Parameter::level("y")};
const Transformation kfe::schedule::ExchangeLoads{
    "exchange-loads", exchangeLoads, Form::Normal, Parameters};
