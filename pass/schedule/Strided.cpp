#include "pass/schedule/Strided.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// Up to this many elements between lanes, shuffles beat scalar accesses.
constexpr int64_t MaxShuffledStride = 4;

namespace {

struct StridedAccess {
  explicit StridedAccess(VPIntrinsic &Call)
      : Stored(Call.getMemoryDataParam()), First(Call.getMemoryPointerParam()),
        Stride(Call.getArgOperand(Stored ? 2 : 1)),
        Vector(cast<FixedVectorType>((Stored ? Stored : &Call)->getType())),
        Lanes(Vector->getNumElements()),
        Size(Vector->getScalarSizeInBits() / 8),
        Alignment(commonAlignment(*Call.getPointerAlignment(), Size)) {}

  Value *addressOf(IRBuilderBase &B, unsigned Lane) const {
    return B.CreatePtrAdd(First, B.CreateMul(Stride, B.getInt64(Lane)));
  }

  Value *element(IRBuilderBase &B, unsigned Number) const {
    return B.CreateConstGEP1_64(Vector->getElementType(), First, Number);
  }

  /// The elements from one lane to the next if they are few, else 0.
  unsigned fieldCount() const {
    auto *Known = dyn_cast<ConstantInt>(Stride);
    int64_t Bytes = Known ? Known->getSExtValue() : 0;
    return Bytes > 0 && Bytes % Size == 0 && Bytes / Size <= MaxShuffledStride
               ? Bytes / Size
               : 0;
  }

  Value *Stored, *First, *Stride;
  FixedVectorType *Vector;
  unsigned Lanes;
  int64_t Size;
  Align Alignment;
};

} // namespace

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

/// Returns the vector whose lane L is lane Source(L).second of the part
/// Source(L).first, by shuffling in one part at a time.
static Value *
pickLanes(IRBuilderBase &B, ArrayRef<Value *> Parts, unsigned Lanes,
          function_ref<std::pair<unsigned, unsigned>(unsigned)> Source) {
  unsigned Width = cast<FixedVectorType>(Parts[0]->getType())->getNumElements();
  Value *Result = Parts[0];
  for (unsigned Part : seq<unsigned>(1, Parts.size())) {
    SmallVector<int> Mask(Lanes, PoisonMaskElem);
    for (unsigned Lane : seq(Lanes)) {
      auto [From, Position] = Source(Lane);
      if (From == Part)
        Mask[Lane] = Width + Position;
      else if (From < Part)
        Mask[Lane] = Part == 1 ? Position : Lane;
    }
    Result = B.CreateShuffleVector(Result, Parts[Part], Mask);
  }
  return Result;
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

/// Loads everything from the first lane's element to the last's, and no more.
static Value *loadField(IRBuilderBase &B, const StridedAccess &Access) {
  unsigned Fields = Access.fieldCount(), Lanes = Access.Lanes;
  auto StartOf = [&](unsigned Part) {
    return std::min(Part * Lanes, (Lanes - 1) * Fields + 1 - Lanes);
  };
  SmallVector<Value *> Parts;
  for (unsigned Part : seq(Fields))
    Parts.push_back(B.CreateAlignedLoad(
        Access.Vector, Access.element(B, StartOf(Part)), Access.Alignment));
  return pickLanes(B, Parts, Lanes, [&](unsigned Lane) {
    unsigned Part = Lane * Fields / Lanes;
    return std::pair(Part, Lane * Fields - StartOf(Part));
  });
}

/// Finds stores that, with \p Leader, write every field of an array of structs
/// and can all wait for the last. Returns them in the order of their fields.
static SmallVector<VPIntrinsic *>
findFieldStores(VPIntrinsic &Leader, ScalarEvolution &SE, AAResults &Aliases) {
  StridedAccess Lead(Leader);
  SmallVector<std::pair<int64_t, VPIntrinsic *>> Found;
  for (Instruction *I = &Leader; I && Found.size() < Lead.fieldCount();
       I = I->getNextNode()) {
    if (VPIntrinsic *Call = asStrided(*I)) {
      StridedAccess Other(*Call);
      std::optional<APInt> Distance = SE.computeConstantDifference(
          SE.getSCEV(Other.First), SE.getSCEV(Lead.First));
      if (Other.Stored && Other.Stride == Lead.Stride &&
          Other.Vector == Lead.Vector && Distance) {
        Found.emplace_back(Distance->getSExtValue(), Call);
        continue;
      }
    }
    if (isModOrRefSet(Aliases.getModRefInfo(
            I, MemoryLocation::getBeforeOrAfter(Lead.First))))
      return {};
  }
  sort(Found, less_first());
  for (auto [Field, Store] : enumerate(Found))
    if (Store.first != Found[0].first + int64_t(Field) * Lead.Size)
      return {};
  if (Found.size() != Lead.fieldCount())
    return {};
  return to_vector(make_second_range(Found));
}

static void storeFields(ArrayRef<VPIntrinsic *> Stores) {
  StridedAccess Lowest(*Stores.front());
  IRBuilder<> B(*max_element(
      Stores, [](auto *A, auto *Other) { return A->comesBefore(Other); }));
  SmallVector<Value *> Fields;
  for (VPIntrinsic *Store : Stores)
    Fields.push_back(Store->getMemoryDataParam());
  for (unsigned Part : seq(Fields.size())) {
    unsigned Start = Part * Lowest.Lanes;
    Value *Mixed = pickLanes(B, Fields, Lowest.Lanes, [&](unsigned Lane) {
      return std::pair((Start + Lane) % Fields.size(),
                       (Start + Lane) / Fields.size());
    });
    B.CreateAlignedStore(Mixed, Lowest.element(B, Start), Lowest.Alignment);
  }
  for (VPIntrinsic *Store : Stores)
    Store->eraseFromParent();
}

void kfe::schedule::lowerStridedAccesses(Function &F, Optimiser &Passes) {
  SmallVector<WeakVH> Calls;
  for (Instruction &I : instructions(F))
    if (asStrided(I))
      Calls.emplace_back(&I);
  Passes.forget(F);
  for (Value *Pending : Calls) {
    auto *Call = cast_or_null<VPIntrinsic>(Pending);
    if (!Call)
      continue;
    StridedAccess Access(*Call);
    bool Shuffles = Access.fieldCount() > 1;
    if (Shuffles && Access.Stored) {
      auto Stores =
          findFieldStores(*Call, Passes.get<ScalarEvolutionAnalysis>(F),
                          Passes.get<AAManager>(F));
      if (!Stores.empty()) {
        storeFields(Stores);
        continue;
      }
    }
    IRBuilder<> B(Call);
    Value *Loaded = Shuffles && !Access.Stored
                        ? loadField(B, Access)
                        : accessEachLane(B, Access.Vector, Access.Stored,
                                         Access.Alignment, [&](unsigned Lane) {
                                           return Access.addressOf(B, Lane);
                                         });
    if (Loaded)
      Call->replaceAllUsesWith(Loaded);
    Call->eraseFromParent();
  }
  Passes.forget(F);
}
