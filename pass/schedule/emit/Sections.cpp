#include "pass/schedule/emit/Sections.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/analyse/Accumulations.h"
#include "pass/schedule/emit/KernelBuilder.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// The arithmetic of a section reduction.
class Reduction {
public:
  using enum SectionReduction::Kind;

  explicit Reduction(SectionReduction Of)
      : Operator(Of.Operator), Element(Of.Element) {}

  /// The same operation on each lane of a vector.
  Reduction inLanes(unsigned Count) const {
    Reduction Wide = *this;
    Wide.Element = FixedVectorType::get(Element, Count);
    return Wide;
  }

  Type *element() const { return Element; }
  Constant *identity() const;
  Value *fold(IRBuilderBase &B, Value *Left, Value *Right) const;
  Value *isTouched(IRBuilderBase &B, Value *V, Value *Start) const;
  bool isLogical() const {
    return Operator == LogicalAnd || Operator == LogicalOr;
  }
  bool isRealExtreme() const { return Operator == FMin || Operator == FMax; }

private:
  SectionReduction::Kind Operator;
  Type *Element;
};

/// The copies of one array's extent, as a kernel sees them.
struct Copies {
  Copies(KernelBuilder &B, Argument &Array)
      : B(B), Operation(*sectionReductionOf(Array)),
        Number(*numberIn(Role::Array, Array)), Name(Array.getName()),
        Array(Array),
        Memory(B.parameter(KFE_PARAM_COPIES, Number, Name + "_copies")),
        Begin(B.parameter(KFE_PARAM_EXTENT_BEGIN, Number, Name + "_begin")),
        Bytes(B.parameter(KFE_PARAM_EXTENT_BYTES, Number, Name + "_bytes")),
        Length(B.CreateUDiv(
            Bytes,
            B.getInt64(Operation.element()->getScalarSizeInBits() / 8))) {}

  Value *of(Value *Item) const {
    Value *Stride = B.CreateAnd(B.add(Bytes, KFE_COPY_ALIGNMENT - 1),
                                -uint64_t(KFE_COPY_ALIGNMENT));
    return B.CreatePtrAdd(Memory, B.multiply(Item, Stride), Name + "_copy");
  }

  Value *element(Value *Start, Value *Index) const {
    return B.CreateGEP(Operation.element(), Start, Index);
  }

  /// What every copy first holds at \p Index. Some operators have no identity,
  /// so they start from the array itself: `&&` and `||` turn any true value
  /// into 1, and each way of writing a minimum treats a NaN differently.
  Value *start(const Reduction &InLanes, Value *Index) const {
    if (!Operation.isLogical() && !Operation.isRealExtreme())
      return InLanes.identity();
    return B.CreateAlignedLoad(
        InLanes.element(),
        element(B.CreatePtrAdd(B.array(Array), Begin), Index), alignment());
  }

  Align alignment() const {
    return Align(Operation.element()->getScalarSizeInBits() / 8);
  }

  KernelBuilder &B;
  Reduction Operation;
  unsigned Number;
  StringRef Name;
  Argument &Array;
  Value *Memory, *Begin, *Bytes, *Length;
};

} // namespace

Constant *Reduction::identity() const {
  if (Element->isFPOrFPVectorTy())
    return ConstantFP::get(Element, Operator == Mul ? 1 : -0.0);
  unsigned Bits = Element->getScalarSizeInBits();
  APInt Identity = Operator == SMin   ? APInt::getSignedMaxValue(Bits)
                   : Operator == SMax ? APInt::getSignedMinValue(Bits)
                   : Operator == UMin || Operator == And
                       ? APInt::getAllOnes(Bits)
                       : APInt(Bits, Operator == Mul);
  return ConstantInt::get(Element, Identity);
}

Value *Reduction::fold(IRBuilderBase &B, Value *Left, Value *Right) const {
  bool IsReal = Element->isFPOrFPVectorTy();
  if (isLogical()) {
    Constant *Zero = Constant::getNullValue(Element);
    auto Holds = [&](Value *V) {
      return IsReal ? B.CreateFCmpUNE(V, Zero) : B.CreateICmpNE(V, Zero);
    };
    Value *First = Holds(Left), *Second = Holds(Right);
    Value *Result = Operator == LogicalAnd ? B.CreateAnd(First, Second)
                                           : B.CreateOr(First, Second);
    return IsReal ? B.CreateUIToFP(Result, Element)
                  : B.CreateZExt(Result, Element);
  }
  // A copy becomes a NaN only if the source lets a NaN replace a number.
  if (isRealExtreme()) {
    Value *IsBetter = Operator == FMin ? B.CreateFCmpOLT(Right, Left)
                                       : B.CreateFCmpOGT(Right, Left);
    return B.CreateSelect(B.CreateOr(IsBetter, B.CreateFCmpUNO(Right, Right)),
                          Right, Left);
  }
  switch (Operator) {
  case SMin:
    return B.CreateBinaryIntrinsic(Intrinsic::smin, Left, Right);
  case SMax:
    return B.CreateBinaryIntrinsic(Intrinsic::smax, Left, Right);
  case UMin:
    return B.CreateBinaryIntrinsic(Intrinsic::umin, Left, Right);
  case UMax:
    return B.CreateBinaryIntrinsic(Intrinsic::umax, Left, Right);
  case And:
    return B.CreateAnd(Left, Right);
  case Or:
    return B.CreateOr(Left, Right);
  case Xor:
    return B.CreateXor(Left, Right);
  case Mul:
    return IsReal ? B.CreateFMul(Left, Right) : B.CreateMul(Left, Right);
  default:
    assert(Operator == Add && "the others are folded above");
    return IsReal ? B.CreateFAdd(Left, Right) : B.CreateAdd(Left, Right);
  }
}

Value *Reduction::isTouched(IRBuilderBase &B, Value *V, Value *Start) const {
  Type *Bits =
      Element->getWithNewType(B.getIntNTy(Element->getScalarSizeInBits()));
  return B.CreateICmpNE(B.CreateBitCast(V, Bits), B.CreateBitCast(Start, Bits));
}

void kfe::schedule::startCopies(KernelBuilder &B) {
  for (Argument &Array :
       make_filter_range(B.iteration().args(), isSectionReduction)) {
    Copies All(B, Array);
    const bool IsShared = B.record().HasGroupMemory;
    Value *Own = All.of(IsShared ? B.linearId("group_id", "num_groups")
                                 : B.linearId("global_id", "global_size"));
    Value *First =
        IsShared ? B.linearId("local_id", "local_size") : B.getInt64(0);
    Value *Step = IsShared ? B.linearSize("local_size") : B.getInt64(1);
    B.loop(First, All.Length, Step, "element", [&](Value *Index) {
      B.CreateStore(All.start(All.Operation, Index), All.element(Own, Index));
    });
    B.redirect(Array,
               B.CreatePtrAdd(Own, B.CreateNeg(All.Begin), Array.getName()));
  }
}

/// Folds what every copy has at \p Index, in order.
static Value *foldCopies(const Copies &All, const Reduction &Operation,
                         Value *Index) {
  KernelBuilder &B = All.B;
  AllocaInst *Total = B.variable(Operation.element(), "total");
  Value *Start = All.start(Operation, Index);
  B.CreateStore(Start, Total);
  Value *Count = B.parameter(KFE_PARAM_COPY_COUNT, 0, "copy_count");
  B.loop(B.getInt64(0), Count, 1, "copy", [&](Value *Item) {
    Value *Part = B.CreateAlignedLoad(
        Operation.element(), All.element(All.of(Item), Index), All.alignment());
    Value *Before = B.read(Total);
    Value *After = Operation.fold(B, Before, Part);
    // A copy that has changed has beaten the start already.
    if (Operation.isRealExtreme())
      After =
          B.CreateSelect(Operation.isTouched(B, Before, Start), After, Part);
    B.CreateStore(
        B.CreateSelect(Operation.isTouched(B, Part, Start), After, Before),
        Total);
  });
  return B.read(Total);
}

static void foldInto(const Copies &All, const Reduction &Operation,
                     Value *Address, Value *Total) {
  KernelBuilder &B = All.B;
  if (!Operation.isRealExtreme())
    Total = Operation.fold(
        B, B.CreateAlignedLoad(Operation.element(), Address, All.alignment()),
        Total);
  B.CreateAlignedStore(Total, Address, All.alignment());
}

/// An element of \p Target that no copy changed is not written.
static void foldElements(const Copies &All, Value *Target, Value *Start,
                         Value *End) {
  All.B.loop(Start, End, 1, "element", [&](Value *Index) {
    Value *Total = foldCopies(All, All.Operation, Index);
    All.B.ifThen(
        All.Operation.isTouched(All.B, Total, All.start(All.Operation, Index)),
        [&] {
          foldInto(All, All.Operation, All.element(Target, Index), Total);
        });
  });
}

/// The same, a vector at a time wherever all its elements changed, or none.
static void foldVectors(const Copies &All, Value *Target, Value *Start,
                        Value *End) {
  constexpr uint64_t Lanes = 8;
  KernelBuilder &B = All.B;
  Reduction Wide = All.Operation.inLanes(Lanes);
  Value *WholeEnd = B.CreateAnd(End, -Lanes);
  B.loop(Start, WholeEnd, Lanes, "vector", [&](Value *Index) {
    Value *Total = foldCopies(All, Wide, Index);
    Value *Touched = Wide.isTouched(B, Total, All.start(Wide, Index));
    Value *Every = B.CreateAndReduce(Touched);
    Value *Some = B.CreateXor(B.CreateOrReduce(Touched), Every);
    B.ifThen(Every,
             [&] { foldInto(All, Wide, All.element(Target, Index), Total); });
    B.ifThen(Some,
             [&] { foldElements(All, Target, Index, B.add(Index, Lanes)); });
  });
  foldElements(All, Target, WholeEnd, End);
}

void kfe::schedule::buildFoldKernel(Function &Iteration,
                                    const KernelRecord &First) {
  if (!hasSectionReduction(Iteration))
    return;
  KernelRecord Record;
  Record.Name = First.Name + "_fold";
  Record.Variant = First.Variant;
  Record.VariantFlags = First.VariantFlags;
  KernelBuilder B(Iteration, Record);
  Value *Item = B.query("global_id", 0), *Items = B.query("global_size", 0);
  // On a CPU, neighbouring elements go to one work-item, to share cache lines.
  uint64_t Run = B.isGPU() ? 1 : 2048;
  for (Argument &Array :
       make_filter_range(Iteration.args(), isSectionReduction)) {
    Copies All(B, Array);
    Value *Target = B.CreatePtrAdd(B.array(Array), All.Begin);
    B.loop(B.multiply(Item, Run), All.Length, B.multiply(Items, Run), "run",
           [&](Value *Start) {
             Value *End = B.min(B.add(Start, Run), All.Length);
             (B.isGPU() ? foldElements : foldVectors)(All, Target, Start, End);
           });
  }
  B.finish("Folds the work-items' copies into the arrays.");
}

void kfe::schedule::withLocalBins(KernelBuilder &B, ArrayRef<Argument *> Arrays,
                                  function_ref<void()> Body) {
  if (Arrays.empty())
    return Body();
  Argument &Array = *Arrays.front();
  Reduction Operation(*accumulationOf(Array));
  Type *Element = Operation.element();
  unsigned Number = *numberIn(Role::Array, Array);
  uint64_t Size = Element->getScalarSizeInBits() / 8;
  StringRef Name = Array.getName();
  Value *Begin = B.parameter(KFE_PARAM_EXTENT_BEGIN, Number, Name + "_begin");
  Value *Bytes = B.parameter(KFE_PARAM_EXTENT_BYTES, Number, Name + "_bytes");
  Value *Bins =
      B.localArray(Element, B.record().MaxCopyBytes / Size, Name + "_bins");
  auto ForOwnBins = [&](function_ref<void(Value *, Value *)> Visit) {
    Value *Item = B.linearId("local_id", "local_size");
    Value *Length = B.CreateUDiv(Bytes, B.getInt64(Size));
    B.loop(Item, Length, B.linearSize("local_size"), "bin", [&](Value *Index) {
      Visit(B.CreateGEP(Element, Bins, Index), Index);
    });
  };

  ForOwnBins(
      [&](Value *Bin, Value *) { B.CreateStore(Operation.identity(), Bin); });
  B.barrier();
  B.redirect(Array,
             B.CreateAddrSpaceCast(B.CreatePtrAdd(Bins, B.CreateNeg(Begin)),
                                   Array.getType()));
  withLocalBins(B, Arrays.drop_front(), Body);
  B.barrier();

  auto Update = cast<AtomicRMWInst>(accessesOf(Array).front())->getOperation();
  if (Update == AtomicRMWInst::Sub || Update == AtomicRMWInst::FSub)
    Update = Element->isIntegerTy() ? AtomicRMWInst::Add : AtomicRMWInst::FAdd;
  Value *Target = B.CreatePtrAdd(B.array(Array), Begin);
  ForOwnBins([&](Value *Bin, Value *Index) {
    Value *Part = B.CreateLoad(Element, Bin);
    B.ifThen(Operation.isTouched(B, Part, Operation.identity()), [&] {
      B.CreateAtomicRMW(Update, B.CreateGEP(Element, Target, Index), Part, {},
                        AtomicOrdering::Monotonic);
    });
  });
}
