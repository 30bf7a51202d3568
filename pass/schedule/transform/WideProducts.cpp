// The 128-bit products of modular arithmetic and hashing.

#include "pass/ir/Emitter.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static bool isWideProduct(const Instruction &I) {
  return I.getOpcode() == Instruction::Mul && I.getType()->isIntegerTy(128);
}

static bool takesOneHalf(const User *U) {
  return isa<TruncInst>(U) ? U->getType()->getScalarSizeInBits() <= 64
                           : match(U, m_LShr(m_Value(), m_SpecificInt(64)));
}

static bool splitWideProducts(Body &Subject, const Step &,
                              const Environment &Env) {
  Function &F = *Subject.F;
  bool Changed = false;
  auto FitsWord = [&](Value *V) {
    return computeKnownBits(V, F.getDataLayout()).countMaxActiveBits() <= 64;
  };
  for (Instruction &I : instructions(F)) {
    if (!isWideProduct(I) || !all_of(I.operands(), FitsWord) ||
        !all_of(I.users(), takesOneHalf))
      continue;
    IRBuilder<> B(&I);
    Value *X = B.CreateTrunc(I.getOperand(0), B.getInt64Ty());
    Value *Y = B.CreateTrunc(I.getOperand(1), B.getInt64Ty());
    for (User *Half : I.users())
      Half->replaceAllUsesWith(B.CreateZExtOrTrunc(
          isa<TruncInst>(Half) ? B.CreateMul(X, Y) : createHighProduct(B, X, Y),
          Half->getType()));
    Changed = true;
  }
  return Changed && normalise(F, Env.Passes);
}

// LLVM's x86 backend makes a branch of a select whose test arrives late, as a
// bet that it is predictable. Here it is a coin toss. A mask that is computed
// from a zero that no compiler can see is not folded back into a select.
static bool maskSelects(Body &Subject, const Step &, const Environment &) {
  Function &Tile = *Subject.F;
  if (none_of(instructions(Tile), isHighProduct) &&
      none_of(instructions(Tile), isWideProduct))
    return false;
  Emitter B(Tile.getContext());
  B.SetInsertPointPastAllocas(&Tile);
  // The CPU shape has one dimension, so this is always 0.
  Value *Zero = B.query("group_id", 2);
  for (Instruction &I : make_early_inc_range(instructions(Tile))) {
    auto *Choice = dyn_cast<SelectInst>(&I);
    if (!Choice || !I.getType()->isIntegerTy(64))
      continue;
    B.SetInsertPoint(&I);
    Value *Mask =
        B.CreateSub(Zero, B.CreateZExt(Choice->getCondition(), I.getType()));
    Value *Else = B.CreateFreeze(Choice->getFalseValue());
    Value *Change = B.CreateXor(B.CreateFreeze(Choice->getTrueValue()), Else);
    I.replaceAllUsesWith(B.CreateXor(Else, B.CreateAnd(Change, Mask)));
    I.eraseFromParent();
  }
  return !Zero->use_empty();
}

const Transformation kfe::schedule::SplitWideProducts{
    "split-wide-products", splitWideProducts, Form::Normal};

const Transformation kfe::schedule::MaskSelects{"mask-selects", maskSelects,
                                                Form::Any};
