// Replaces each vector that is a multiple of OpenCL C's longest by parts of
// that length. An operation that moves lanes between the parts gets the whole
// vector back, and is left to be scalarised.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Splitter.h"
#include "llvm/Analysis/VectorUtils.h"

using namespace llvm;

namespace kfe::legalise {

constexpr unsigned PartLanes = 16;

static bool isLanewise(const Instruction &I) {
  if (isa<BitCastInst>(I))
    return laneCount(I.getType()) == laneCount(I.getOperand(0)->getType());
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             CallInst>(I);
}

namespace {

class VectorSplitter : public Splitter {
public:
  using Splitter::Splitter;

private:
  bool isSplit(const Type *T) const override {
    return laneCount(T) > PartLanes && laneCount(T) % PartLanes == 0;
  }

  Parts splitConstant(Constant &C) override { return cut(&C); }

  static Type *partOf(Type *T) {
    return FixedVectorType::get(T->getScalarType(), PartLanes);
  }

  Parts cut(Value *Whole) {
    if (!isSplit(Whole->getType()))
      return {Whole};
    Parts Cut;
    for (unsigned Part : seq(laneCount(Whole->getType()) / PartLanes))
      Cut.push_back(B.CreateShuffleVector(
          Whole, createSequentialMask(Part * PartLanes, PartLanes, 0)));
    return Cut;
  }

  Parts onWhole(Instruction &I) {
    Instruction *Copy = I.clone();
    for (Use &Operand : Copy->operands())
      if (isSplit(Operand->getType()))
        Operand = concatenateVectors(B, parts(Operand));
    B.Insert(Copy);
    return I.getType()->isVoidTy() ? Parts() : cut(Copy);
  }

  Parts onParts(Instruction &I) {
    Parts Results;
    for (unsigned Part : seq(laneCount(I.getType()) / PartLanes)) {
      SmallVector<Value *> Operands;
      for (Value *Operand : I.operands())
        Operands.push_back(isSplit(Operand->getType()) ? parts(Operand)[Part]
                                                       : Operand);
      Results.push_back(applyTo(I, partOf(I.getType()), Operands));
    }
    return Results;
  }

  Parts access(Instruction &I) {
    Type *T = partOf(I.getAccessType());
    const uint64_t Bytes = Layout.getTypeStoreSize(T);
    Parts Loaded;
    for (unsigned Part : seq(laneCount(I.getAccessType()) / PartLanes))
      if (auto *Store = dyn_cast<StoreInst>(&I))
        storePart(*Store, parts(Store->getValueOperand())[Part], Part * Bytes);
      else
        Loaded.push_back(loadPart(cast<LoadInst>(I), T, Part * Bytes));
    return Loaded;
  }

  std::optional<Parts> lower(Instruction &I) override {
    if (isa<LoadInst, StoreInst>(I))
      return I.getAccessType()->getScalarSizeInBits() % 8 == 0 ? access(I)
                                                               : onWhole(I);
    if (isSplit(I.getType()) && isLanewise(I))
      return onParts(I);
    if (Value *Scalar = isSplit(I.getType()) ? getSplatValue(&I) : nullptr)
      return Parts(laneCount(I.getType()) / PartLanes,
                   B.CreateVectorSplat(PartLanes, Scalar));
    int First = 0;
    if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
        Shuffle && isa<UndefValue>(I.getOperand(1)) &&
        laneCount(I.getType()) == PartLanes &&
        Shuffle->isExtractSubvectorMask(First) && First % PartLanes == 0)
      return Parts{parts(I.getOperand(0))[First / PartLanes]};
    return onWhole(I);
  }
};

} // namespace

Error splitLongVectors(Module &M) { return VectorSplitter(M).run(); }

} // namespace kfe::legalise
