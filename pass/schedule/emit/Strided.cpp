#include "pass/schedule/emit/Strided.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

StridedAccess::StridedAccess(VPIntrinsic &Call)
    : Stored(Call.getMemoryDataParam()), First(Call.getMemoryPointerParam()),
      Stride(Call.getArgOperand(Stored ? 2 : 1)),
      Vector(cast<FixedVectorType>((Stored ? Stored : &Call)->getType())),
      Lanes(Vector->getNumElements()), Size(Vector->getScalarSizeInBits() / 8),
      Alignment(commonAlignment(*Call.getPointerAlignment(), Size)) {}

Value *StridedAccess::addressOf(IRBuilderBase &B, unsigned Lane) const {
  return B.CreatePtrAdd(First, B.CreateMul(Stride, B.getInt64(Lane)));
}

Value *
kfe::schedule::accessEachLane(IRBuilderBase &B, Type *Vector, Value *Stored,
                              Align Alignment,
                              function_ref<Value *(unsigned)> AddressOf) {
  Value *Loaded = Stored ? nullptr : PoisonValue::get(Vector);
  for (unsigned Lane : seq(cast<FixedVectorType>(Vector)->getNumElements())) {
    Value *Address = AddressOf(Lane);
    if (Stored)
      B.CreateAlignedStore(B.CreateExtractElement(Stored, Lane), Address,
                           Alignment);
    else
      Loaded = B.CreateInsertElement(
          Loaded,
          B.CreateAlignedLoad(Vector->getScalarType(), Address, Alignment),
          Lane);
  }
  return Loaded;
}

Value *kfe::schedule::accessStrided(IRBuilderBase &B, Type *Vector,
                                    Value *Stored, Align Alignment,
                                    Value *First, Value *Stride) {
  unsigned Lanes = cast<FixedVectorType>(Vector)->getNumElements();
  int64_t Size = Vector->getScalarSizeInBits() / 8;
  Alignment = commonAlignment(Alignment, Size);
  bool Falls = Stride == B.getInt64(-Size);
  if (Falls || Stride == B.getInt64(Size)) {
    auto InOrder = [&](Value *V) {
      return Falls ? B.CreateVectorReverse(V) : V;
    };
    if (Falls)
      First = B.CreatePtrAdd(First, B.getInt64(-Size * (Lanes - 1)));
    if (!Stored)
      return InOrder(B.CreateAlignedLoad(Vector, First, Alignment));
    B.CreateAlignedStore(InOrder(Stored), First, Alignment);
    return nullptr;
  }
  SmallVector<Value *> Arguments{
      First, Stride, B.getAllOnesMask(ElementCount::getFixed(Lanes)),
      B.getInt32(Lanes)};
  if (Stored)
    Arguments.insert(Arguments.begin(), Stored);
  CallInst *Call =
      B.CreateIntrinsic(Stored ? B.getVoidTy() : Vector,
                        Stored ? Intrinsic::experimental_vp_strided_store
                               : Intrinsic::experimental_vp_strided_load,
                        Arguments);
  Call->addParamAttr(Stored ? 1 : 0,
                     Attribute::getWithAlignment(B.getContext(), Alignment));
  return Stored ? nullptr : Call;
}

VPIntrinsic *kfe::schedule::asStrided(Instruction &I) {
  return dyn_cast<VPIntrinsic>(&I);
}

/// Transposes a square by swapping ever larger blocks about the diagonal.
static void transposeSquare(IRBuilderBase &B, MutableArrayRef<Value *> Rows) {
  unsigned Size = Rows.size();
  for (unsigned Block = 1; Block < Size; Block *= 2)
    for (unsigned Row : seq(Size)) {
      if (Row & Block)
        continue;
      SmallVector<int> Upper, Lower;
      for (unsigned Lane : seq(Size)) {
        Upper.push_back(Lane & Block ? Size + Lane - Block : Lane);
        Lower.push_back(Upper.back() + Block);
      }
      Value *First = Rows[Row], *Second = Rows[Row + Block];
      Rows[Row] = B.CreateShuffleVector(First, Second, Upper);
      Rows[Row + Block] = B.CreateShuffleVector(First, Second, Lower);
    }
}

void kfe::schedule::transposeAccesses(ArrayRef<VPIntrinsic *> Rows) {
  StridedAccess Top(*Rows.front());
  unsigned Size = Rows.size();
  Type *Column = FixedVectorType::get(Top.Vector->getElementType(), Size);
  IRBuilder<> B(Top.Stored ? Rows.back() : Rows.front());
  SmallVector<SmallVector<Value *, 2>> Loaded(Size);
  for (unsigned Start = 0; Start < Top.Lanes; Start += Size) {
    SmallVector<Value *> Square;
    for (auto [Number, Row] : enumerate(Rows))
      Square.push_back(
          Top.Stored
              ? B.CreateShuffleVector(Row->getMemoryDataParam(),
                                      createSequentialMask(Start, Size, 0))
              : B.CreateAlignedLoad(Column, Top.addressOf(B, Start + Number),
                                    Top.Alignment));
    transposeSquare(B, Square);
    for (auto [Number, Line] : enumerate(Square))
      if (Top.Stored)
        B.CreateAlignedStore(Line, Top.addressOf(B, Start + Number),
                             Top.Alignment);
      else
        Loaded[Number].push_back(Line);
  }
  for (auto [Row, Parts] : zip_equal(Rows, Loaded))
    if (!Top.Stored)
      Row->replaceAllUsesWith(Parts.size() == 1 ? Parts[0]
                                                : concatenateVectors(B, Parts));
  for (VPIntrinsic *Row : Rows)
    Row->eraseFromParent();
}
