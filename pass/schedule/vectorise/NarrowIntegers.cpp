// Ranges start at the extensions of bytes, and follow each operation. LLVM's
// own narrowing needs the result to be truncated; this only needs it to fit.

#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe::schedule;

constexpr unsigned WideBits = 32, NarrowBits = 16;

namespace {

/// A value that fits, and the same in 16 bits.
struct Narrowed {
  ConstantRange Range;
  Value *Narrow;
};

class Narrower {
public:
  explicit Narrower(LLVMContext &Context) : B(Context) {}
  void visit(Instruction &I);
  bool hasChanged() const { return !Known.empty(); }

private:
  std::optional<Narrowed> find(Value *V) const;
  std::optional<Narrowed> narrow(Instruction &I);
  std::optional<Narrowed> narrowBinary(Instruction &I, const Narrowed &Left,
                                       const Narrowed &Right);

  IRBuilder<> B;
  DenseMap<Value *, Narrowed> Known;
};

} // namespace

/// The most negative number is left out, so that `abs` and `/` cannot overflow.
static bool fits(const ConstantRange &Range) {
  return !Range.isEmptySet() && Range.getSignedMin().sgt(minIntN(NarrowBits)) &&
         Range.getSignedMax().sle(maxIntN(NarrowBits));
}

std::optional<Narrowed> Narrower::find(Value *V) const {
  const APInt *Number = nullptr;
  if (match(V, m_APInt(Number)) && Number->getBitWidth() == WideBits &&
      fits(*Number))
    return Narrowed{
        *Number, ConstantInt::get(V->getType()->getWithNewBitWidth(NarrowBits),
                                  Number->trunc(NarrowBits))};
  auto Found = Known.find(V);
  return Found == Known.end() ? std::nullopt : std::optional(Found->second);
}

std::optional<Narrowed> Narrower::narrowBinary(Instruction &I,
                                               const Narrowed &Left,
                                               const Narrowed &Right) {
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I)) {
    Intrinsic::ID ID = Extreme->getIntrinsicID();
    return Narrowed{ConstantRange::intrinsic(ID, {Left.Range, Right.Range}),
                    B.CreateBinaryIntrinsic(ID, Left.Narrow, Right.Narrow)};
  }
  auto *Operation = dyn_cast<BinaryOperator>(&I);
  bool ReadsUnsigned = is_contained(
      {Instruction::LShr, Instruction::UDiv, Instruction::URem}, I.getOpcode());
  if (!Operation ||
      (ReadsUnsigned &&
       !(Left.Range.isAllNonNegative() && Right.Range.isAllNonNegative())) ||
      (I.isShift() && Right.Range.getUnsignedMax().uge(NarrowBits)))
    return std::nullopt;
  return Narrowed{
      Left.Range.binaryOp(Operation->getOpcode(), Right.Range),
      B.CreateBinOp(Operation->getOpcode(), Left.Narrow, Right.Narrow)};
}

std::optional<Narrowed> Narrower::narrow(Instruction &I) {
  if (isa<ZExtInst, SExtInst>(I) &&
      I.getOperand(0)->getType()->isIntOrIntVectorTy(8)) {
    auto Extension = cast<CastInst>(I).getOpcode();
    return Narrowed{ConstantRange::getFull(8).castOp(Extension, WideBits),
                    B.CreateCast(Extension, I.getOperand(0),
                                 I.getType()->getWithNewBitWidth(NarrowBits))};
  }
  if (isa<PHINode>(I) || I.getNumOperands() < 2)
    return std::nullopt;
  unsigned First = isa<SelectInst>(I) ? 1 : 0;
  std::optional<Narrowed> Left = find(I.getOperand(First));
  std::optional<Narrowed> Right = find(I.getOperand(First + 1));
  if (Left && match(&I, m_Intrinsic<Intrinsic::abs>()))
    return Narrowed{
        Left->Range.abs(),
        B.CreateBinaryIntrinsic(Intrinsic::abs, Left->Narrow, B.getFalse())};
  if (!Left || !Right)
    return std::nullopt;
  if (isa<SelectInst>(I))
    return Narrowed{
        Left->Range.unionWith(Right->Range, ConstantRange::Signed),
        B.CreateSelect(I.getOperand(0), Left->Narrow, Right->Narrow)};
  return narrowBinary(I, *Left, *Right);
}

void Narrower::visit(Instruction &I) {
  if (!I.getType()->isVectorTy() || !I.getType()->isIntOrIntVectorTy(WideBits))
    return;
  B.SetInsertPoint(&I);
  std::optional<Narrowed> Result = narrow(I);
  if (!Result || !fits(Result->Range))
    return;
  Value *Restored = B.CreateSExt(Result->Narrow, I.getType(), I.getName());
  I.replaceAllUsesWith(Restored);
  Known.try_emplace(Restored, *Result);
}

/// Null unless the low bits of \p V follow from those of its operands.
static BinaryOperator *asModular(Value *V) {
  auto *I = dyn_cast<BinaryOperator>(V);
  return I && I->hasOneUse() &&
                 (I->isBitwiseLogicOp() ||
                  is_contained(
                      {Instruction::Add, Instruction::Sub, Instruction::Mul},
                      I->getOpcode()))
             ? I
             : nullptr;
}

static Value *lowBitsOf(Value *V, IRBuilderBase &B) {
  if (BinaryOperator *I = asModular(V)) {
    Value *Left = lowBitsOf(I->getOperand(0), B);
    return B.CreateBinOp(I->getOpcode(), Left, lowBitsOf(I->getOperand(1), B));
  }
  if (Value *Scalar = getSplatValue(V))
    return B.CreateVectorSplat(
        cast<VectorType>(V->getType())->getElementCount(),
        B.CreateTrunc(Scalar, B.getIntNTy(NarrowBits)));
  return B.CreateTrunc(V, V->getType()->getWithNewBitWidth(NarrowBits));
}

/// LLVM does this itself, but not if a factor is the same in all lanes.
static bool narrowTruncation(Instruction &I) {
  if (!isa<TruncInst>(I) || !I.getType()->isVectorTy() ||
      I.getType()->getScalarSizeInBits() > NarrowBits ||
      !I.getOperand(0)->getType()->isIntOrIntVectorTy(WideBits) ||
      !asModular(I.getOperand(0)))
    return false;
  IRBuilder<> B(&I);
  I.replaceAllUsesWith(
      B.CreateTrunc(lowBitsOf(I.getOperand(0), B), I.getType()));
  return true;
}

static bool narrowIntegers(Body &Subject, const Step &,
                           const Environment &Env) {
  Narrower Narrow(Subject.F->getContext());
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(Subject.F))
    for (Instruction &I : *Block)
      Narrow.visit(I);
  bool Changed = Narrow.hasChanged();
  if (Changed)
    Env.Passes.run(*Subject.F, "adce");
  for (Instruction &I : instructions(*Subject.F))
    Changed |= narrowTruncation(I);
  if (Changed)
    Env.Passes.run(*Subject.F, "adce");
  return Changed;
}

const Transformation kfe::schedule::NarrowIntegers{"narrow-integers",
                                                   narrowIntegers, Form::Any};
