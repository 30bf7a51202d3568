#include "pass/schedule/emit/Strided.h"
#include "pass/analyse/dependence/Offsets.h"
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

/// Transposes each square of a band by swapping ever larger blocks about its
/// diagonal.
static void transposeSquares(IRBuilderBase &B, MutableArrayRef<Value *> Rows,
                             unsigned Lanes) {
  unsigned Size = Rows.size();
  for (unsigned Block = 1; Block < Size; Block *= 2)
    for (unsigned Row : seq(Size)) {
      if (Row & Block)
        continue;
      SmallVector<int> Upper, Lower;
      for (unsigned Lane : seq(Lanes)) {
        Upper.push_back(Lane & Block ? Lanes + Lane - Block : Lane);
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
  SmallVector<Value *> Band;
  for (auto [Number, Row] : enumerate(Rows)) {
    SmallVector<Value *> Parts;
    for (unsigned Lane = Number; !Top.Stored && Lane < Top.Lanes; Lane += Size)
      Parts.push_back(
          B.CreateAlignedLoad(Column, Top.addressOf(B, Lane), Top.Alignment));
    Band.push_back(Top.Stored          ? Row->getMemoryDataParam()
                   : Parts.size() == 1 ? Parts[0]
                                       : concatenateVectors(B, Parts));
  }
  transposeSquares(B, Band, Top.Lanes);
  for (unsigned Lane : seq(Top.Stored ? Top.Lanes : 0))
    B.CreateAlignedStore(B.CreateShuffleVector(
                             Band[Lane % Size],
                             createSequentialMask(Lane - Lane % Size, Size, 0)),
                         Top.addressOf(B, Lane), Top.Alignment);
  for (auto [Row, Line] : zip_equal(Rows, Band)) {
    if (!Top.Stored)
      Row->replaceAllUsesWith(Line);
    Row->eraseFromParent();
  }
}

std::optional<int64_t> kfe::schedule::distance(const StridedAccess &From,
                                               Instruction &To,
                                               ScalarEvolution &SE) {
  if (!asStrided(To))
    return std::nullopt;
  StridedAccess Other(*asStrided(To));
  if (Other.Vector != From.Vector ||
      SE.getSCEV(Other.Stride) != SE.getSCEV(From.Stride))
    return std::nullopt;
  const std::optional<int64_t> Bytes = knownDistance(
      expandedAddress(*From.First, SE), expandedAddress(*Other.First, SE), SE);
  return Bytes && *Bytes % From.Size == 0 ? Bytes : std::nullopt;
}
