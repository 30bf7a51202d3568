// A load whose lanes are far apart along dimension 0, but adjacent along
// dimension 1, coalesces if each work-item makes it for its mirror image in the
// group's diagonal. The two then swap what they have through local memory.

#include "pass/ir/Emitter.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/gpu/Transformations.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxLoads = 4;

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
  auto *Array = dyn_cast<Argument>(rootOf(Load.getPointerOperand()));
  BasicBlock *Block = Load.getParent();
  return Array && Array->hasNoAliasAttr() && Load.isSimple() &&
         all_of(accessesOf(*Array), IsaPred<LoadInst>) &&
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

static bool transposeInLocalMemory(Body &Subject, const Step &Given,
                                   const Environment &) {
  Function &F = *Subject.F;
  const LaneShapes X(F, Given.get("x")), Y(F, Given.get("y"));
  SmallVector<LoadInst *> Loads;
  for (BasicBlock &Block : F)
    for (Instruction &I : Block) {
      auto *Load = dyn_cast<LoadInst>(&I);
      SmallSetVector<Instruction *, 16> Steps;
      if (Load && isStrided(I, X) && canMove(*Load, X) && canMove(*Load, Y) &&
          Y.of(addressOf(I)).Stride == int64_t(accessedBytes(I)) &&
          findSteps(addressOf(I), Steps))
        Loads.push_back(Load);
    }
  if (Loads.empty() || Loads.size() > MaxLoads ||
      !F.getReturnType()->isVoidTy())
    return false;
  for (LoadInst *Load : Loads)
    transpose(*Load, {indexOf(F, X.level()), indexOf(F, Y.level())},
              Given.get("side"));
  return true;
}

static constexpr Parameter Parameters[] = {
    {"side", 16, 2, 32}, Parameter::level("x"), Parameter::level("y")};
const Transformation kfe::schedule::TransposeInLocalMemory{
    "transpose-in-local-memory", transposeInLocalMemory, Form::Normal,
    Parameters};
