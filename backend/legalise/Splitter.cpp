#include "backend/legalise/Splitter.h"

#include "backend/LegalIR.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kfe::legalise {

bool Splitter::replaces(const Instruction &I) const {
  return isSplit(I.getType()) ||
         (!isa<AllocaInst>(I) && any_of(I.operands(), [&](const Value *V) {
           return isSplit(V->getType());
         }));
}

Parts Splitter::parts(Value *V) {
  if (!isSplit(V->getType()))
    return {V};
  auto *C = dyn_cast<Constant>(V);
  return C ? splitConstant(*C) : Known.at(V);
}

static Value *offsetBy(IRBuilderBase &B, Value *Pointer, uint64_t Offset) {
  return Offset ? B.CreatePtrAdd(Pointer, B.getInt64(Offset)) : Pointer;
}

Value *Splitter::loadPart(LoadInst &Access, Type *T, uint64_t Offset) {
  return B.CreateAlignedLoad(T, offsetBy(B, Access.getPointerOperand(), Offset),
                             commonAlignment(Access.getAlign(), Offset),
                             Access.isVolatile());
}

void Splitter::storePart(StoreInst &Access, Value *Part, uint64_t Offset) {
  B.CreateAlignedStore(Part, offsetBy(B, Access.getPointerOperand(), Offset),
                       commonAlignment(Access.getAlign(), Offset),
                       Access.isVolatile());
}

Value *Splitter::applyTo(Instruction &I, Type *T, ArrayRef<Value *> Operands) {
  if (std::optional<Builtin> Callee = calledBuiltin(&I))
    return callBuiltin(B, *Callee, T, Operands.drop_back());
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return B.CreateIntrinsic(Call->getIntrinsicID(), T, Operands.drop_back());
  Instruction *Copy = I.clone();
  Copy->mutateType(T);
  for (auto [Operand, Part] : zip(Copy->operands(), Operands))
    Operand = Part;
  return B.Insert(Copy);
}

std::optional<Parts> Splitter::lowerAny(Instruction &I) {
  Parts Result;
  auto *Select = dyn_cast<SelectInst>(&I);
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    for (Value *Model : parts(PoisonValue::get(I.getType())))
      Result.push_back(
          B.CreatePHI(Model->getType(), Phi->getNumIncomingValues()));
  } else if (Select && Select->getCondition()->getType()->isIntegerTy()) {
    for (auto [Then, Else] :
         zip(parts(Select->getTrueValue()), parts(Select->getFalseValue())))
      Result.push_back(B.CreateSelect(Select->getCondition(), Then, Else));
  } else if (isa<FreezeInst>(I) && !I.getType()->isIntegerTy()) {
    for (Value *Part : parts(I.getOperand(0)))
      Result.push_back(B.CreateFreeze(Part));
  } else {
    return lower(I);
  }
  return Result;
}

Error Splitter::run(Function &F) {
  SmallVector<Instruction *> Old;
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction &I : *Block)
      if (replaces(I))
        Old.push_back(&I);

  for (Instruction *I : Old) {
    B.SetInsertPoint(I);
    std::optional<Parts> New = lowerAny(*I);
    if (!New)
      return refuse(*I,
                    "OpenCL C has nothing like this operation on these types");
    for (Value *Part : *New)
      if (isa<Instruction>(Part) && !Part->hasName() && I->hasName())
        Part->setName(I->getName() + ".part");
    if (isSplit(I->getType()))
      Known[I] = std::move(*New);
    else if (!New->empty())
      I->replaceAllUsesWith(New->front());
  }

  for (Instruction *I : Old)
    if (auto *Phi = dyn_cast<PHINode>(I))
      for (auto [From, Incoming] : zip(Phi->blocks(), Phi->incoming_values())) {
        B.SetInsertPoint(From->getTerminator());
        for (auto [Part, IncomingPart] : zip(parts(Phi), parts(Incoming)))
          cast<PHINode>(Part)->addIncoming(IncomingPart, From);
      }
  for (Instruction *I : Old)
    I->dropAllReferences();
  for (Instruction *I : Old)
    I->eraseFromParent();
  Known.clear();
  return Error::success();
}

Error Splitter::run() {
  for (Function &F : M)
    if (!F.isDeclaration())
      if (Error Failure = run(F))
        return Failure;
  return Error::success();
}

} // namespace kfe::legalise
