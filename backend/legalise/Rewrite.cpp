#include "backend/legalise/Rewrite.h"

#include "backend/LegalIR.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/ValueHandle.h"
#include <deque>

using namespace llvm;

namespace kfe::legalise {

Error rewrite(Module &M, Rule Replace) {
  std::deque<WeakVH> Work;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      Work.emplace_back(&I);
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> B(
      M.getContext(), ConstantFolder(),
      IRBuilderCallbackInserter([&](Instruction *I) { Work.emplace_back(I); }));
  for (; !Work.empty(); Work.pop_front()) {
    auto *I = cast_or_null<Instruction>(Work.front());
    if (!I)
      continue;
    B.SetInsertPoint(I);
    Expected<Value *> New = Replace(*I, B);
    if (!New)
      return New.takeError();
    if (!*New)
      continue;
    if (!I->getType()->isVoidTy()) {
      if (isa<Instruction>(*New) && !(*New)->hasName())
        (*New)->takeName(I);
      I->replaceAllUsesWith(*New);
    }
    I->eraseFromParent();
  }
  return Error::success();
}

void removeDeadCode(Function &F) {
  DenseSet<const Instruction *> Needed;
  SmallVector<const Instruction *> Work;
  for (const Instruction &I : instructions(F))
    if (I.isTerminator() || I.mayHaveSideEffects())
      Work.push_back(&I);
  while (!Work.empty())
    if (const Instruction *I = Work.pop_back_val(); Needed.insert(I).second)
      for (const Value *Operand : I->operands())
        if (const auto *Source = dyn_cast<Instruction>(Operand))
          Work.push_back(Source);
  for (Instruction &I : instructions(F))
    if (!Needed.contains(&I))
      I.dropAllReferences();
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (!Needed.contains(&I))
      I.eraseFromParent();
}

Type *bitsOf(Type *T) {
  return T->getWithNewType(
      Type::getIntNTy(T->getContext(), T->getScalarSizeInBits()));
}

std::pair<Value *, Value *> halves(IRBuilderBase &B, Value *Vector) {
  unsigned Half = laneCount(Vector->getType()) / 2;
  return {B.CreateShuffleVector(Vector, createSequentialMask(0, Half, 0)),
          B.CreateShuffleVector(Vector, createSequentialMask(Half, Half, 0))};
}

Value *makePair(IRBuilderBase &B, Type *Pair, Value *First, Value *Second) {
  return B.CreateInsertValue(
      B.CreateInsertValue(PoisonValue::get(Pair), First, 0), Second, 1);
}

Constant *laneNumbers(LLVMContext &Context, unsigned Lanes) {
  return ConstantDataVector::get(Context, to_vector_of<uint32_t>(seq(Lanes)));
}

Function *createHelper(Module &M, const Twine &Name, FunctionType *Prototype,
                       ArrayRef<StringRef> Parameters) {
  Function *F = Function::Create(Prototype, Function::InternalLinkage, Name, M);
  F->addFnAttr(Attribute::AlwaysInline);
  F->setDoesNotThrow();
  F->setWillReturn();
  for (auto [Parameter, ParameterName] : zip(F->args(), Parameters))
    Parameter.setName(ParameterName);
  BasicBlock::Create(M.getContext(), "", F);
  return F;
}

} // namespace kfe::legalise
