// Turns llvm.vector.reduce.* into operations on halves of the vector, or on one
// lane after another where the order matters.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace kfe::legalise {

static Value *combine(IRBuilderBase &B, Intrinsic::ID Reduction, Value *Left,
                      Value *Right) {
  switch (Reduction) {
  case Intrinsic::vector_reduce_add:
  case Intrinsic::vector_reduce_and:
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul:
  case Intrinsic::vector_reduce_mul:
  case Intrinsic::vector_reduce_or:
  case Intrinsic::vector_reduce_xor:
    return B.CreateBinOp(static_cast<Instruction::BinaryOps>(
                             getArithmeticReductionInstruction(Reduction)),
                         Left, Right);
  default:
    return B.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(Reduction),
                                   Left, Right);
  }
}

/// The number of the first lane that is not zero, or how many there are.
static Value *firstLane(IRBuilderBase &B, Value *Vector) {
  unsigned Lanes = laneCount(Vector->getType());
  Constant *Numbers = laneNumbers(B.getContext(), Lanes);
  return B.CreateIntMinReduce(
      B.CreateSelect(B.CreateIsNotNull(Vector), Numbers,
                     ConstantInt::get(Numbers->getType(), Lanes)));
}

static Expected<Value *> lower(Instruction &I, IRBuilderBase &B) {
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (Call && Call->getIntrinsicID() == Intrinsic::experimental_cttz_elts)
    return B.CreateZExtOrTrunc(firstLane(B, Call->getArgOperand(0)),
                               I.getType());

  if (!Call ||
      !Call->getCalledFunction()->getName().starts_with("llvm.vector.reduce."))
    return nullptr;
  Intrinsic::ID Reduction = Call->getIntrinsicID();
  Value *Start = Call->arg_size() == 2 ? Call->getArgOperand(0) : nullptr;
  Value *Vector = Call->getArgOperand(Call->arg_size() - 1);
  unsigned Lanes = laneCount(Vector->getType());
  bool InOrder = Start && !Call->hasAllowReassoc();
  while (!InOrder && Lanes > 2 && Lanes % 2 == 0) {
    Lanes /= 2;
    auto [Low, High] = halves(B, Vector);
    Vector = combine(B, Reduction, Low, High);
  }
  Value *Result = Start;
  for (unsigned Lane : seq(Lanes)) {
    Value *Element = B.CreateExtractElement(Vector, Lane);
    Result = Result ? combine(B, Reduction, Result, Element) : Element;
  }
  return Result;
}

Error lowerReductions(Module &M) { return rewrite(M, lower); }

} // namespace kfe::legalise
