// Loads, stores and atomic updates for all lanes at once. An inactive lane
// never touches the user's memory.

#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/Strided.h"
#include "pass/schedule/vectorise/LaneEmitter.h"
#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

Value *LaneEmitter::emitPrivateArray(AllocaInst &Private) {
  uint64_t Bytes = alignTo(*Private.getAllocationSize(Private.getDataLayout()),
                           Private.getAlign());
  SmallVector<Instruction *> Accesses = accessesOf(Private);
  Type *Element = Accesses.empty() ? getInt8Ty() : Accesses[0]->getAccessType();
  uint64_t Unit = Private.getDataLayout().getTypeStoreSize(Element);
  AllocaInst *Memory =
      variable(ArrayType::get(Element, divideCeil(Bytes * Lanes, Unit)),
               Private.getName());
  Memory->setAlignment(std::max(Private.getAlign(), Align(Unit)));
  Memory->copyMetadata(Private);
  Privates[&Private] = {Memory, commonAccessBytes(Private), Bytes};
  return Memory;
}

/// Extracts before extending or scaling, since scalar addressing does both for
/// nothing.
Value *LaneEmitter::laneOf(Value *V, Value *Lane) {
  if (Shapes.isUniform(V))
    return first(V);
  if (isa<ZExtInst, SExtInst>(V)) {
    auto *Extension = cast<CastInst>(V);
    return CreateCast(Extension->getOpcode(),
                      laneOf(Extension->getOperand(0), Lane), V->getType());
  }
  return CreateExtractElement(lanes(V), Lane);
}

Value *LaneEmitter::addressOf(Value *Address, Value *Lane) {
  auto *Indexed = dyn_cast<GetElementPtrInst>(Address);
  Value *Base = Indexed ? Indexed->getPointerOperand() : Address;
  Type *Element = Indexed ? Indexed->getSourceElementType() : getInt8Ty();
  Value *Index = Indexed ? Indexed->getOperand(1) : getInt64(0);
  auto Private = Privates.find(Base);
  Index = Lane ? laneOf(Index, Lane) : lanes(Index);
  if (Private == Privates.end())
    return CreateGEP(Element, first(Base), Index);

  auto [Memory, Interleave, LaneBytes] = Private->second;
  uint64_t Scale = function().getDataLayout().getTypeAllocSize(Element) *
                   (Interleave ? Lanes : 1);
  Value *Offset = CreateMul(Index, ConstantInt::get(Index->getType(), Scale));
  Value *Own = ramp(getInt64Ty(), Interleave ? Interleave : LaneBytes);
  return CreatePtrAdd(
      Memory, CreateAdd(Offset, Lane ? CreateExtractElement(Own, Lane) : Own));
}

Value *LaneEmitter::emitScattered(Instruction &I, Value *Mask) {
  Value *Address = *addressUse(I);
  Align Alignment = getLoadStoreAlignment(&I);
  Type *Element = I.getAccessType();
  Value *Stored = isa<StoreInst>(I) ? lanes(I.getOperand(0)) : nullptr;
  if (!Mask)
    return accessEachLane(
        *this, vectorOf(Element), Stored, Alignment,
        [&](unsigned Lane) { return addressOf(Address, getInt64(Lane)); });
  Value *Addresses = addressOf(Address, nullptr);
  if (!Stored)
    return CreateMaskedGather(vectorOf(Element), Addresses, Alignment, Mask);
  CreateMaskedScatter(Stored, Addresses, Alignment, Mask);
  return nullptr;
}

Value *LaneEmitter::emitAffineAccess(Instruction &I) {
  auto *Address = cast<GetElementPtrInst>(addressUse(I)->get());
  Value *Step = get(Address->getOperand(1), Facet::Step);
  uint64_t Scale =
      I.getDataLayout().getTypeAllocSize(Address->getSourceElementType());
  Value *First = first(Address);
  return accessStrided(*this, vectorOf(I.getAccessType()),
                       isa<StoreInst>(I) ? lanes(I.getOperand(0)) : nullptr,
                       getLoadStoreAlignment(&I), First,
                       CreateMul(Step, getInt64(Scale)));
}

/// All lanes use the same element of their interleaved private arrays.
Value *LaneEmitter::emitPrivateAccess(Instruction &I, Value *Mask) {
  Value *Address = addressOf(*addressUse(I), getInt64(0));
  Align Alignment(accessedBytes(I));
  Value *Old =
      CreateAlignedLoad(vectorOf(I.getAccessType()), Address, Alignment);
  if (isa<LoadInst>(I))
    return Old;
  Value *New = lanes(I.getOperand(0));
  CreateAlignedStore(Mask ? CreateSelect(Mask, New, Old) : New, Address,
                     Alignment);
  return nullptr;
}

Value *LaneEmitter::emitAtomic(AtomicRMWInst &I, Value *Mask) {
  AllocaInst *Results = variable(vectorOf(I.getType()), I.getName());
  CreateStore(PoisonValue::get(Results->getAllocatedType()), Results);
  for (unsigned Number : seq(Lanes)) {
    Value *Lane = getInt64(Number);
    ifThen(Mask ? CreateExtractElement(Mask, Lane) : getTrue(), [&] {
      Instruction *Copy = I.clone();
      Copy->setOperand(0, addressOf(I.getPointerOperand(), Lane));
      Copy->setOperand(1, laneOf(I.getValOperand(), Lane));
      Insert(Copy);
      CreateStore(CreateInsertElement(read(Results), Copy, Lane), Results);
    });
  }
  return read(Results);
}

Value *LaneEmitter::emitAccess(Instruction &I, Value *Mask) {
  if (auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return emitAtomic(*Update, Mask);
  Value *Address = *addressUse(I);
  auto Private = Privates.find(getUnderlyingObject(Address));
  if (Private != Privates.end())
    return Private->second.Interleave && Shapes.isUniform(Address)
               ? emitPrivateAccess(I, Mask)
               : emitScattered(I, Mask);
  if (!Shapes.of(Address).isAffine())
    return emitScattered(I, Mask);
  return choose(
      Mask ? CreateAndReduce(Mask) : static_cast<Value *>(getTrue()),
      [&] { return emitAffineAccess(I); },
      [&] { return emitScattered(I, Mask); });
}
