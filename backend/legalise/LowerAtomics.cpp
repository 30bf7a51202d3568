// Turns atomic instructions into OpenCL C 1.2's built-ins, or into loops around
// its compare-and-exchange. On 64 bits only the base extension is used.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;

namespace kfe::legalise {

static Value *callAtomic(IRBuilderBase &B, StringRef Operation,
                         ArrayRef<Value *> Arguments, bool Unsigned = false) {
  Type *T = Arguments.back()->getType();
  std::string Name =
      ((T->isIntegerTy(64) ? "atom_" : "atomic_") + Operation).str();
  return callBuiltin(B,
                     {Name, Unsigned ? Signature::Unsigned : Signature::Signed},
                     T, Arguments);
}

/// The end of the name of the built-in for \p Operation on \p T, if it has one.
static StringRef builtinName(AtomicRMWInst::BinOp Operation, const Type *T) {
  StringRef Name = AtomicRMWInst::getOperationName(Operation);
  if (is_contained({"add", "sub", "xchg"}, Name) && T->isIntegerTy())
    return Name;
  Name.consume_front("u");
  return T->isIntegerTy(32) &&
                 is_contained({"and", "or", "xor", "min", "max"}, Name)
             ? Name
             : "";
}

static Function *defineRetryLoop(Module &M, AtomicRMWInst::BinOp Operation,
                                 FunctionType *Prototype) {
  Type *T = Prototype->getReturnType();
  Function *F = createHelper(M,
                             "update_" + arithmeticTypeName(T) + "_" +
                                 AtomicRMWInst::getOperationName(Operation),
                             Prototype, {"target", "operand"});
  auto *Retry = BasicBlock::Create(M.getContext(), "", F);
  auto *Done = BasicBlock::Create(M.getContext(), "", F);
  IRBuilder<> B(&F->getEntryBlock());
  Value *Target = F->getArg(0), *Operand = F->getArg(1);
  if (Operation == AtomicRMWInst::FAdd &&
      Target->getType()->getPointerAddressSpace() == GlobalSpace) {
    auto *Native = BasicBlock::Create(M.getContext(), "", F, Retry);
    auto *Other = BasicBlock::Create(M.getContext(), "", F, Retry);
    B.CreateCondBr(B.CreateIsNotNull(callBuiltin(B, {CanAdd, Signature::Signed},
                                                 B.getInt32Ty(), Operand)),
                   Native, Other);
    B.SetInsertPoint(Native);
    B.CreateRet(
        callBuiltin(B, {NativeAdd, Signature::Signed}, T, {Target, Operand}));
    B.SetInsertPoint(Other);
  }
  Value *First = callBuiltin(B, {Peek, Signature::Signed}, bitsOf(T), Target);
  BasicBlock *Start = B.CreateBr(Retry)->getParent();

  B.SetInsertPoint(Retry);
  PHINode *Guess = B.CreatePHI(bitsOf(T), 2, "expected");
  Value *New = buildAtomicRMWValue(Operation, B, B.CreateBitCast(Guess, T),
                                   F->getArg(1));
  Value *Seen = callAtomic(
      B, "cmpxchg", {F->getArg(0), Guess, B.CreateBitCast(New, bitsOf(T))});
  Seen->setName("seen");
  Guess->addIncoming(First, Start);
  Guess->addIncoming(Seen, Retry);
  B.CreateCondBr(B.CreateICmpEQ(Seen, Guess), Done, Retry);

  B.SetInsertPoint(Done);
  B.CreateRet(B.CreateBitCast(Seen, T));
  return F;
}

/// Makes `T update(T *target, T operand)` for a byte or a short, out of an
/// exchange of the word around it. With a third parameter it is an exchange
/// that happens only if the target holds that.
static Function *defineNarrowLoop(Module &M, AtomicRMWInst::BinOp Operation,
                                  FunctionType *Prototype) {
  Type *T = Prototype->getReturnType();
  const bool Compares = Prototype->getNumParams() == 3;
  Function *F = createHelper(
      M,
      "update_" + arithmeticTypeName(T) + "_" +
          (Compares ? "cmpxchg" : AtomicRMWInst::getOperationName(Operation)),
      Prototype,
      ArrayRef<StringRef>({"target", "operand", "wanted"})
          .take_front(Prototype->getNumParams()));
  auto *Retry = BasicBlock::Create(M.getContext(), "", F);
  auto *Done = BasicBlock::Create(M.getContext(), "", F);
  IRBuilder<> B(&F->getEntryBlock());
  Value *Skew = B.CreateAnd(B.CreatePtrToInt(F->getArg(0), B.getInt64Ty()), 3);
  Value *Word = B.CreatePtrAdd(F->getArg(0), B.CreateNeg(Skew), "word");
  Value *Shift = B.CreateShl(B.CreateTrunc(Skew, B.getInt32Ty()), 3, "shift");
  B.CreateBr(Retry);

  B.SetInsertPoint(Retry);
  PHINode *Guess = B.CreatePHI(B.getInt32Ty(), 2, "expected");
  Value *Old = B.CreateTrunc(B.CreateLShr(Guess, Shift), T, "old");
  Value *New = buildAtomicRMWValue(Operation, B, Old, F->getArg(1));
  if (Compares)
    New = B.CreateSelect(B.CreateICmpEQ(Old, F->getArg(2)), New, Old);
  Value *Change =
      B.CreateShl(B.CreateZExt(B.CreateXor(Old, New), B.getInt32Ty()), Shift);
  Value *Seen =
      callAtomic(B, "cmpxchg", {Word, Guess, B.CreateXor(Guess, Change)});
  Seen->setName("seen");
  Guess->addIncoming(B.getInt32(0), &F->getEntryBlock());
  Guess->addIncoming(Seen, Retry);
  B.CreateCondBr(B.CreateICmpEQ(Seen, Guess), Done, Retry);

  B.SetInsertPoint(Done);
  B.CreateRet(Old);
  return F;
}

static bool isNarrow(const Type *T) {
  return T->isIntegerTy(8) || T->isIntegerTy(16);
}

namespace {

class AtomicLowering {
public:
  Expected<Value *> operator()(Instruction &I, IRBuilderBase &B) {
    if (!I.isAtomic())
      return nullptr;
    if (isa<FenceInst>(I))
      return fence(B);
    Value *Target = I.getOperand(isa<StoreInst>(I));
    Type *T = isa<LoadInst, StoreInst>(I) ? getLoadStoreType(&I)
                                          : I.getOperand(1)->getType();
    unsigned Space = Target->getType()->getPointerAddressSpace();
    if (Space == PrivateSpace || Space == ConstantSpace)
      return unshared(I);
    if (T->isVectorTy() ||
        !(isNarrow(T) || is_contained({32U, 64U}, T->getScalarSizeInBits())))
      return refuse(I, "OpenCL C has atomics only on numbers of up to 64 bits");

    bool Orders = isStrongerThanMonotonic(ordering(I));
    if (Orders)
      fence(B);
    Value *Result =
        isNarrow(T) ? narrow(I, Target, T, B) : shared(I, Target, T, B);
    if (Orders)
      fence(B);
    return Result;
  }

private:
  static Value *fence(IRBuilderBase &B) {
    return callBuiltin(B, {"mem_fence", Signature::Fence}, B.getVoidTy(), {});
  }

  static AtomicOrdering ordering(const Instruction &I) {
    if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return Update->getOrdering();
    if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
      return Exchange->getMergedOrdering();
    if (const auto *Load = dyn_cast<LoadInst>(&I))
      return Load->getOrdering();
    return cast<StoreInst>(I).getOrdering();
  }

  /// No other work-item can write the memory.
  static Value *unshared(Instruction &I) {
    if (auto *Load = dyn_cast<LoadInst>(&I))
      Load->setAtomic(AtomicOrdering::NotAtomic);
    else if (auto *Store = dyn_cast<StoreInst>(&I))
      Store->setAtomic(AtomicOrdering::NotAtomic);
    else if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      lowerAtomicRMWInst(Update);
    else
      lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
    return nullptr;
  }

  Value *narrow(Instruction &I, Value *Target, Type *T, IRBuilderBase &B) {
    auto Call = [&](AtomicRMWInst::BinOp Operation,
                    ArrayRef<Value *> Operands) {
      SmallVector<Type *> Types(Operands.size(), T);
      Types.front() = Target->getType();
      auto *Prototype = FunctionType::get(T, Types, false);
      Function *&Helper = Helpers[{Prototype, Operation}];
      if (!Helper)
        Helper = defineNarrowLoop(*I.getModule(), Operation, Prototype);
      return B.CreateCall(Helper, Operands);
    };
    if (isa<LoadInst>(I))
      return Call(AtomicRMWInst::Or, {Target, Constant::getNullValue(T)});
    if (isa<StoreInst>(I))
      return Call(AtomicRMWInst::Xchg, {Target, I.getOperand(0)});
    if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
      return Call(Update->getOperation(), {Target, I.getOperand(1)});
    Value *Seen =
        Call(AtomicRMWInst::Xchg, {Target, I.getOperand(2), I.getOperand(1)});
    return makePair(B, I.getType(), Seen,
                    B.CreateICmpEQ(Seen, I.getOperand(1)));
  }

  Value *shared(Instruction &I, Value *Target, Type *T, IRBuilderBase &B) {
    if (isa<LoadInst>(I))
      return B.CreateBitCast(
          callAtomic(B, "add", {Target, Constant::getNullValue(bitsOf(T))}), T);
    if (isa<StoreInst>(I))
      return callAtomic(B, "xchg",
                        {Target, B.CreateBitCast(I.getOperand(0), bitsOf(T))});
    Value *Operand = I.getOperand(1);
    if (isa<AtomicCmpXchgInst>(I)) {
      Value *Seen =
          callAtomic(B, "cmpxchg", {Target, Operand, I.getOperand(2)});
      return makePair(B, I.getType(), Seen, B.CreateICmpEQ(Seen, Operand));
    }
    AtomicRMWInst::BinOp Operation = cast<AtomicRMWInst>(I).getOperation();
    if (StringRef Name = builtinName(Operation, T); !Name.empty())
      return callAtomic(B, Name, {Target, Operand},
                        Operation == AtomicRMWInst::UMin ||
                            Operation == AtomicRMWInst::UMax);
    auto *Prototype = FunctionType::get(T, {Target->getType(), T}, false);
    Function *&Helper = Helpers[{Prototype, Operation}];
    if (!Helper)
      Helper = defineRetryLoop(*I.getModule(), Operation, Prototype);
    return B.CreateCall(Helper, {Target, Operand});
  }

  DenseMap<std::pair<FunctionType *, unsigned>, Function *> Helpers;
};

} // namespace

Error lowerAtomics(Module &M) { return rewrite(M, AtomicLowering()); }

} // namespace kfe::legalise
