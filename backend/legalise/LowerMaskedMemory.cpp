// Turns masked loads, stores, gathers and scatters into calls to helpers.
//
// A helper has three paths. With all lanes on it makes the plain access, and
// with none it does nothing. Otherwise each lane that is off repeats the access
// of the last lane that is on. That touches no other memory, and needs no
// branch for each lane, which would be mispredicted whenever the mask depends
// on data.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace kfe::legalise {

namespace {

/// The operands of a masked access.
struct Access {
  /// Null if Places are pointers.
  Value *Base;
  /// Each lane's index from Base; null if the lanes are adjacent.
  Value *Places;
  Value *Mask;
  /// What is stored, or what the lanes that are off load.
  Value *Data;
  /// The type that Places count in.
  Type *Stride;
  Align Alignment;
  bool Stores;
};

using HelperKey = std::tuple<FunctionType *, Type *, uint64_t>;

} // namespace

static Access describe(IntrinsicInst &Call) {
  bool Stores = Call.getType()->isVoidTy();
  Value *Address = Call.getArgOperand(Stores);
  Value *Data = Call.getArgOperand(Stores ? 0 : 2);
  Access A{Address,
           nullptr,
           Call.getArgOperand(Stores + 1),
           Data,
           Data->getType()->getScalarType(),
           Call.getParamAlign(Stores).valueOrOne(),
           Stores};
  if (!Address->getType()->isVectorTy())
    return A;
  A.Base = nullptr;
  A.Places = Address;
  auto *Offset = dyn_cast<GetElementPtrInst>(Address);
  if (Offset && Offset->getNumIndices() == 1 &&
      !Offset->getPointerOperandType()->isVectorTy()) {
    A.Base = Offset->getPointerOperand();
    A.Places = Offset->getOperand(1);
    A.Stride = Offset->getSourceElementType();
  }
  return A;
}

/// Makes the access in every lane. A store returns some value that is not null.
static Value *accessAll(IRBuilderBase &B, const Access &A) {
  Type *T = A.Data->getType();
  if (!A.Places) {
    if (A.Stores)
      return B.CreateAlignedStore(A.Data, A.Base, A.Alignment);
    return B.CreateAlignedLoad(T, A.Base, A.Alignment);
  }
  Value *Loaded = PoisonValue::get(T);
  for (unsigned Lane : seq(laneCount(T))) {
    Value *Address = B.CreateExtractElement(A.Places, Lane);
    if (A.Base)
      Address = B.CreateGEP(A.Stride, A.Base, Address);
    if (A.Stores)
      B.CreateAlignedStore(B.CreateExtractElement(A.Data, Lane), Address,
                           A.Alignment);
    else
      Loaded = B.CreateInsertElement(
          Loaded, B.CreateAlignedLoad(T->getScalarType(), Address, A.Alignment),
          Lane);
  }
  return Loaded;
}

/// Makes the access with at least one lane on.
static Value *accessSome(IRBuilderBase &B, Access A) {
  unsigned Lanes = laneCount(A.Mask->getType());
  Constant *Numbers = laneNumbers(B.getContext(), Lanes);
  Value *Last = B.CreateIntMaxReduce(
      B.CreateSelect(A.Mask, Numbers,
                     Constant::getNullValue(Numbers->getType())),
      /*IsSigned=*/true);
  Last->setName("last");
  auto OnOrLast = [&](Value *Vector, const Twine &Name) {
    Value *Repeated =
        Vector == Numbers ? Last : B.CreateExtractElement(Vector, Last);
    return B.CreateSelect(A.Mask, Vector, B.CreateVectorSplat(Lanes, Repeated),
                          Name);
  };
  if (!A.Places) {
    A.Places = Numbers;
    A.Alignment = commonAlignment(
        A.Alignment,
        B.GetInsertBlock()->getDataLayout().getTypeStoreSize(A.Stride));
  }
  A.Places = OnOrLast(A.Places, "places");
  if (!A.Stores)
    return B.CreateSelect(A.Mask, accessAll(B, A), A.Data);
  A.Data = OnOrLast(A.Data, "values");
  return accessAll(B, A);
}

static Function *defineHelper(Module &M, FunctionType *Prototype, Access A) {
  StringRef Kind = A.Stores ? "store" : "load";
  if (A.Places)
    Kind = A.Stores ? "scatter" : "gather";
  SmallVector<StringRef> Names{"mask", A.Stores ? "value" : "otherwise"};
  if (A.Base)
    Names.insert(Names.begin(), "base");
  if (A.Places)
    Names.insert(Names.end() - 2, "index");
  Function *F = createHelper(
      M, "masked_" + Kind + "_" + arithmeticTypeName(A.Data->getType()),
      Prototype, Names);
  if (!A.Stores)
    F->setOnlyReadsMemory();
  Argument *Parameter = F->arg_begin();
  for (Value **Operand : {&A.Base, &A.Places, &A.Mask, &A.Data})
    if (*Operand)
      *Operand = Parameter++;

  IRBuilder<> B(&F->getEntryBlock());
  auto Return = [&](Value *Loaded) {
    A.Stores ? B.CreateRetVoid() : B.CreateRet(Loaded);
  };
  auto ReturnIf = [&](Value *Condition, auto *Accessor) {
    auto *Then = BasicBlock::Create(M.getContext(), "", F);
    auto *Else = BasicBlock::Create(M.getContext(), "", F);
    B.CreateCondBr(Condition, Then, Else);
    B.SetInsertPoint(Then);
    Return(Accessor(B, A));
    B.SetInsertPoint(Else);
  };
  ReturnIf(B.CreateAndReduce(A.Mask), accessAll);
  ReturnIf(B.CreateOrReduce(A.Mask), accessSome);
  Return(A.Data);
  return F;
}

Error lowerMaskedMemory(Module &M) {
  DenseMap<HelperKey, Function *> Helpers;
  return rewrite(M, [&](Instruction &I, IRBuilderBase &B) -> Expected<Value *> {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call ||
        !is_contained({Intrinsic::masked_load, Intrinsic::masked_store,
                       Intrinsic::masked_gather, Intrinsic::masked_scatter},
                      Call->getIntrinsicID()))
      return nullptr;
    Access A = describe(*Call);
    if (A.Stores &&
        Call->getArgOperand(1)->getType()->getPointerAddressSpace() ==
            ConstantSpace)
      return refuse(I, "constant memory cannot be written");
    if (auto *Mask = dyn_cast<Constant>(A.Mask); Mask && Mask->isAllOnesValue())
      return accessAll(B, A);
    const DataLayout &Layout = M.getDataLayout();
    if (!A.Places && Layout.getTypeSizeInBits(A.Stride) !=
                         Layout.getTypeAllocSizeInBits(A.Stride))
      return refuse(I, "a masked access needs elements that C could address");

    SmallVector<Value *> Arguments{A.Base, A.Places, A.Mask, A.Data};
    erase(Arguments, nullptr);
    auto *Prototype = FunctionType::get(
        I.getType(), map_to_vector(Arguments, std::mem_fn(&Value::getType)),
        false);
    Function *&Helper = Helpers[{Prototype, A.Stride, A.Alignment.value()}];
    if (!Helper)
      Helper = defineHelper(M, Prototype, A);
    return B.CreateCall(Helper, Arguments);
  });
}

} // namespace kfe::legalise
