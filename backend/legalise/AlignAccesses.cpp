// Splits each under-aligned access to private or local memory into aligned
// pieces. A device may keep those as arrays of words: Rusticl rounds the
// address down.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"

using namespace llvm;

namespace kfe::legalise {

static Value *load(IRBuilderBase &B, Type *T, Value *Address, Align Piece) {
  if (T->isVectorTy()) {
    Value *Vector = PoisonValue::get(T);
    Type *Element = T->getScalarType();
    for (uint64_t Lane : seq(laneCount(T)))
      Vector = B.CreateInsertElement(
          Vector,
          load(B, Element, B.CreateConstGEP1_64(Element, Address, Lane), Piece),
          Lane);
    return Vector;
  }
  Type *Whole = bitsOf(T);
  Value *Bits = Constant::getNullValue(Whole);
  for (uint64_t At = 0; 8 * At < T->getScalarSizeInBits();
       At += Piece.value()) {
    Value *Part =
        B.CreateAlignedLoad(B.getIntNTy(8 * Piece.value()),
                            B.CreatePtrAdd(Address, B.getInt64(At)), Piece);
    Bits = B.CreateOr(Bits, B.CreateShl(B.CreateZExt(Part, Whole), 8 * At));
  }
  return B.CreateBitCast(Bits, T);
}

static void store(IRBuilderBase &B, Value *V, Value *Address, Align Piece) {
  Type *T = V->getType();
  if (T->isVectorTy()) {
    for (uint64_t Lane : seq(laneCount(T)))
      store(B, B.CreateExtractElement(V, Lane),
            B.CreateConstGEP1_64(T->getScalarType(), Address, Lane), Piece);
    return;
  }
  Value *Bits = B.CreateBitCast(V, bitsOf(T));
  for (uint64_t At = 0; 8 * At < T->getScalarSizeInBits();
       At += Piece.value()) {
    Value *Part = B.CreateTrunc(B.CreateLShr(Bits, 8 * At),
                                B.getIntNTy(8 * Piece.value()));
    B.CreateAlignedStore(Part, B.CreatePtrAdd(Address, B.getInt64(At)), Piece);
  }
}

static Expected<Value *> split(Instruction &I, IRBuilderBase &B) {
  Value *Address = getLoadStorePointerOperand(&I);
  if (!Address ||
      !is_contained({PrivateSpace, LocalSpace}, getLoadStoreAddressSpace(&I)))
    return nullptr;
  Align Piece = getLoadStoreAlignment(&I);
  if (getLoadStoreType(&I)->getScalarSizeInBits() <= 8 * Piece.value())
    return nullptr;
  if (isa<LoadInst>(I))
    return load(B, I.getType(), Address, Piece);
  store(B, I.getOperand(0), Address, Piece);
  return Address;
}

Error alignAccesses(Module &M) { return rewrite(M, split); }

} // namespace kfe::legalise
