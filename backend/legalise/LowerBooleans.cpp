// Leaves only logic to be done on i1, and only the comparisons that C has. Also
// takes i1 and pointers out of memory, where OpenCL C gives them no fixed size.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"

using namespace llvm;

namespace kfe::legalise {

static Value *arithmetic(IRBuilderBase &B, BinaryOperator &I) {
  Value *X = I.getOperand(0), *Y = I.getOperand(1);
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
    return B.CreateXor(X, Y);
  case Instruction::Mul:
    return B.CreateAnd(X, Y);
  case Instruction::URem:
  case Instruction::SRem:
    return Constant::getNullValue(I.getType());
  default:
    // The only defined divisor is 1, and the only defined shift 0.
    return I.isBitwiseLogicOp() ? nullptr : X;
  }
}

static Value *comparison(IRBuilderBase &B, CmpInst &I) {
  Value *X = I.getOperand(0), *Y = I.getOperand(1);
  Type *T = X->getType();
  if (T->isPointerTy()) {
    X = B.CreatePtrToInt(X, B.getInt64Ty());
    return B.CreateICmp(I.getPredicate(), X,
                        B.CreatePtrToInt(Y, B.getInt64Ty()));
  }
  if (T->isIntOrIntVectorTy(1)) {
    Type *Wide = T->getWithNewBitWidth(32);
    X = B.CreateSExt(X, Wide);
    return B.CreateICmp(I.getPredicate(), X, B.CreateSExt(Y, Wide));
  }
  switch (I.getPredicate()) {
  case CmpInst::FCMP_TRUE:
  case CmpInst::FCMP_FALSE:
    return ConstantInt::getBool(I.getType(), I.isTrueWhenEqual());
  case CmpInst::FCMP_ORD:
  case CmpInst::FCMP_UEQ:
    return B.CreateNot(B.CreateFCmp(I.getInversePredicate(), X, Y));
  case CmpInst::FCMP_UNO: {
    Value *First = B.CreateFCmpUNE(X, X);
    Value *Second = B.CreateFCmpUNE(Y, Y);
    return isa<Constant>(Second) && cast<Constant>(Second)->isNullValue()
               ? First
               : B.CreateOr(First, Second);
  }
  case CmpInst::FCMP_ONE: {
    Value *Less = B.CreateFCmpOLT(X, Y);
    return B.CreateOr(Less, B.CreateFCmpOGT(X, Y));
  }
  default:
    return nullptr;
  }
}

static Value *conversion(IRBuilderBase &B, CastInst &I) {
  Value *X = I.getOperand(0);
  Type *To = I.getType();
  if (To == X->getType())
    return X;
  // OpenCL C's pointers convert only to and from integers of their own size.
  // The builder would fold the two casts of a constant back into one.
  if (isa<IntToPtrInst>(I) && !X->getType()->isIntegerTy(64))
    return B.Insert(new IntToPtrInst(B.CreateZExt(X, B.getInt64Ty()), To));
  if (X->getType()->isPointerTy() && !To->isIntegerTy(64))
    return B.CreateTrunc(B.Insert(new PtrToIntInst(X, B.getInt64Ty())), To);
  if (To->isIntOrIntVectorTy(1)) {
    if (isa<TruncInst>(I))
      return B.CreateIsNotNull(B.CreateAnd(X, 1));
    return B.CreateTrunc(
        B.CreateCast(I.getOpcode(), X, To->getWithNewBitWidth(64)), To);
  }
  if (!X->getType()->isIntOrIntVectorTy(1) ||
      I.getOpcode() ==
          (To->isVectorTy() ? Instruction::SExt : Instruction::ZExt))
    return nullptr;
  Value *On =
      B.CreateCast(I.getOpcode(), ConstantInt::getTrue(X->getType()), To);
  return B.CreateSelect(X, On, Constant::getNullValue(To));
}

static Value *access(IRBuilderBase &B, Instruction &I) {
  Type *T = getLoadStoreType(&I);
  if (!T->isPointerTy() && !T->isIntegerTy(1))
    return nullptr;
  Type *Stored = T->isPointerTy() ? B.getInt64Ty() : B.getInt8Ty();
  if (auto *Store = dyn_cast<StoreInst>(&I)) {
    Use &V = Store->getOperandUse(0);
    V = T->isPointerTy() ? B.CreatePtrToInt(V, Stored)
                         : B.CreateZExt(V, Stored);
    return nullptr;
  }
  auto &Load = cast<LoadInst>(I);
  Value *V = B.CreateAlignedLoad(Stored, Load.getPointerOperand(),
                                 Load.getAlign(), Load.isVolatile());
  return T->isPointerTy() ? B.CreateIntToPtr(V, T) : B.CreateTrunc(V, T);
}

static Expected<Value *> lower(Instruction &I, IRBuilderBase &B) {
  if (auto *Binary = dyn_cast<BinaryOperator>(&I))
    return I.getType()->isIntOrIntVectorTy(1) ? arithmetic(B, *Binary)
                                              : nullptr;
  if (auto *Compare = dyn_cast<CmpInst>(&I))
    return comparison(B, *Compare);
  if (auto *Cast = dyn_cast<CastInst>(&I))
    return conversion(B, *Cast);
  return isa<LoadInst, StoreInst>(I) ? access(B, I) : nullptr;
}

Error lowerBooleans(Module &M) { return rewrite(M, lower); }

} // namespace kfe::legalise
