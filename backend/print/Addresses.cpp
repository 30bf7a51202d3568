// Expressions for addresses and the memory at them.

#include "backend/LegalIR.h"
#include "backend/print/Expressions.h"

using namespace llvm;

namespace kfe {

/// \p Pointer as a pointer to \p Element, of either sign.
Expr Expressions::pointerTo(const Value *Pointer, Type *Element) {
  Expr Base = value(Pointer);
  return Base.Type.Pointee == Element
             ? Base
             : castTo({Base.Type.IR, false, 0, Element}, Base);
}

Expr Expressions::subscript(const GetElementPtrInst &I) {
  const Value *Index = I.getOperand(1);
  // C widens a subscript itself.
  if (Vars.isNested(Index) && isa<SExtInst, ZExtInst>(Index)) {
    const Value *Narrow = cast<CastInst>(Index)->getOperand(0);
    if (Narrow->getType()->isIntegerTy(1))
      return value(Index);
    if (isa<ZExtInst>(Index) && cast<ZExtInst>(Index)->hasNonNeg())
      return value(Narrow);
    return value(Narrow, {Narrow->getType(), isa<ZExtInst>(Index)});
  }
  // Compilers take an unsigned subscript to be a step forwards.
  if (I.hasNoUnsignedWrap() && !isa<Constant>(Index))
    return value(Index);
  return beside(Index, {Index->getType()});
}

Expr Expressions::address(const GetElementPtrInst &I) {
  Expr Base = pointerTo(I.getPointerOperand(), I.getSourceElementType());
  return infix(Base, "+", subscript(I), Base.Type);
}

Expr Expressions::place(const Instruction &Access) {
  const Value *Pointer = getLoadStorePointerOperand(&Access);
  Type *Accessed = getLoadStoreType(&Access);
  Type *Element = Accessed->getScalarType();
  Align Alignment = getLoadStoreAlignment(&Access);
  bool IsPlain = !Accessed->isVectorTy() && !Access.isVolatile() &&
                 Alignment.value() * 8 >= Accessed->getScalarSizeInBits();

  const auto *Offset = dyn_cast<GetElementPtrInst>(Pointer);
  bool IsIndexed = Offset && Vars.isNested(Offset) &&
                   Offset->getSourceElementType() == Element;
  Expr Base = IsIndexed ? pointerTo(Offset->getPointerOperand(), Element)
              : IsPlain ? pointerTo(Pointer, Element)
                        : value(Pointer);
  CType T{Accessed, Base.Type.Unsigned && Element->isIntegerTy()};
  auto Indexed = [&] {
    return Base.at(Precedence::Postfix) + "[" +
           (IsIndexed ? subscript(*Offset).Text : "0") + "]";
  };
  if (IsPlain)
    return {Indexed(), T};

  unsigned Space = getLoadStoreAddressSpace(&Access);
  std::string Address = IsIndexed
                            ? infix(Base, "+", subscript(*Offset), Base.Type)
                                  .at(Precedence::Prefix)
                            : Base.at(Precedence::Prefix);
  return {"*(" + std::string(Access.isVolatile() ? "volatile " : "") +
              qualifier(Space) + Types.inMemory(T, Space, Alignment) + " *)" +
              Address,
          T, Precedence::Prefix};
}

} // namespace kfe
