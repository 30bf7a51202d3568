// The Clang plugin has evaluated the target's address and the operands, and
// has made the statement update a copy of the target. Where one atomicrmw does
// the same update, the copy gets its result, and the statement merely computes
// any captured value. Otherwise the statement becomes the body of a
// compare-and-swap loop.

#include "annotations/Format.h"
#include "annotations/Lowering.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

static void markAsOurs(Instruction *Atomic) {
  Atomic->setMetadata(kfe::format::AtomicKind,
                      MDNode::get(Atomic->getContext(), {}));
}

void kfe::lowerAtomic(CallInst &Begin, CallInst &End) {
  constexpr AtomicOrdering Relaxed = AtomicOrdering::Monotonic;
  auto *Copy = cast<AllocaInst>(Begin.getArgOperand(0));
  Value *Target = Begin.getArgOperand(1);
  auto Operation = AtomicRMWInst::BinOp(
      cast<ConstantInt>(Begin.getArgOperand(2))->getZExtValue());
  Type *Element = Copy->getAllocatedType();
  Align Natural(Element->getScalarSizeInBits() / 8);
  IRBuilder<> Builder(&Begin);

  if (Operation != AtomicRMWInst::BAD_BINOP) {
    Value *Operand = Builder.CreateLoad(Element, Begin.getArgOperand(3));
    AtomicRMWInst *Update =
        Builder.CreateAtomicRMW(Operation, Target, Operand, Natural, Relaxed);
    markAsOurs(Update);
    Builder.CreateStore(Update, Copy);
    return;
  }

  Type *Bits = Builder.getIntNTy(Element->getScalarSizeInBits());
  LoadInst *First = Builder.CreateAlignedLoad(Bits, Target, Natural);
  First->setAtomic(Relaxed);
  markAsOurs(First);
  BasicBlock *Before = Begin.getParent();
  BasicBlock *Retry = Before->splitBasicBlock(&Begin, "atomic.retry");
  Builder.SetInsertPoint(&Begin);
  PHINode *Old = Builder.CreatePHI(Bits, 2, "old");
  Builder.CreateStore(Builder.CreateBitCast(Old, Element), Copy);

  BasicBlock *Latch = End.getParent();
  BasicBlock *Done = Latch->splitBasicBlock(&End, "atomic.done");
  Latch->getTerminator()->eraseFromParent();
  Builder.SetInsertPoint(Latch);
  Value *New = Builder.CreateBitCast(Builder.CreateLoad(Element, Copy), Bits);
  AtomicCmpXchgInst *Swap =
      Builder.CreateAtomicCmpXchg(Target, Old, New, Natural, Relaxed, Relaxed);
  markAsOurs(Swap);
  Old->addIncoming(First, Before);
  Old->addIncoming(Builder.CreateExtractValue(Swap, 0), Latch);
  Builder.CreateCondBr(Builder.CreateExtractValue(Swap, 1), Done, Retry);
}
