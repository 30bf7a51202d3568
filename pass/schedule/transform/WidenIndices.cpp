// Hoisting regroups `(j * n + i) * 5 + m`, and loses the flags which say that
// it does not overflow. In 64 bits, addresses can be compared without them.

#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr unsigned MaxDepth = 8;

static bool isExactArithmetic(const Value *V) {
  return isa<BinaryOperator>(V) && isa<OverflowingBinaryOperator>(V) &&
         cast<Instruction>(V)->hasNoSignedWrap();
}

/// A gather's indices are best left narrow.
static bool comesFromMemory(Value *V, unsigned Depth = 0) {
  return isa<LoadInst>(V) ||
         (isa<BinaryOperator, CastInst>(V) && Depth < MaxDepth &&
          any_of(
              cast<User>(V)->operands(),
              [&](Value *Operand) {
                return comesFromMemory(Operand, Depth + 1);
              }));
}

static Value *widen(Value *V, IRBuilderBase &B, unsigned Depth = 0) {
  if (!isExactArithmetic(V) || Depth == MaxDepth)
    return B.CreateSExt(V, B.getInt64Ty());
  auto *Narrow = cast<BinaryOperator>(V);
  Value *Left = widen(Narrow->getOperand(0), B, Depth + 1);
  Value *Right = widen(Narrow->getOperand(1), B, Depth + 1);
  BinaryOperator *Copy =
      B.Insert(BinaryOperator::Create(Narrow->getOpcode(), Left, Right));
  Copy->setHasNoSignedWrap();
  return Copy;
}

static bool widenIndices(Body &Subject, const Step &, const Environment &Env) {
  Function &F = *Subject.F;
  if (all_of(Env.Passes.get<LoopAnalysis>(F), std::mem_fn(&Loop::isInnermost)))
    return false;
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (isa<SExtInst>(I) && I.getType()->isIntegerTy(64) &&
        isExactArithmetic(I.getOperand(0)) && entersAddress(I) &&
        !comesFromMemory(&I)) {
      IRBuilder<> B(&I);
      I.replaceAllUsesWith(widen(I.getOperand(0), B));
      Changed = true;
    }
  if (!Changed)
    return false;
  undoTruncations(F);
  Env.Passes.run(F, "early-cse");
  return true;
}

const Transformation kfe::schedule::WidenIndices{"widen-indices", widenIndices,
                                                 Form::Any};
