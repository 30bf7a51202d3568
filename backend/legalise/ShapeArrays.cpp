// Makes each private, local and constant object a flat array of the widest
// scalars that it is accessed as. Rusticl aligns an array by its type alone.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace kfe::legalise {

static ArrayType *flatArray(Type *Element, uint64_t Bytes) {
  uint64_t Count = divideCeil(Bytes, Element->getScalarSizeInBits() / 8);
  return ArrayType::get(Element, std::max<uint64_t>(Count, 1));
}

/// A vector that is never reached may be larger than its array. Old versions of
/// LLVM then lose stores to that array elsewhere, so it is padded.
static ArrayType *variableType(const Value &Object, uint64_t Bytes,
                               const DataLayout &Layout) {
  return flatArray(widestAccessedType(&Object),
                   std::max(Bytes, largestAccess(&Object, Layout)));
}

/// \p Table's contents as \p Element, or null if they have no such literals.
static Constant *readTable(GlobalVariable &Table, Type *Element) {
  const DataLayout &Layout = Table.getDataLayout();
  ArrayType *Array =
      flatArray(Element, Layout.getTypeAllocSize(Table.getValueType()));
  SmallVector<Constant *> Elements;
  for (uint64_t N : seq(Array->getNumElements())) {
    Constant *C = ConstantFoldLoadFromConst(
        Table.getInitializer(), Element,
        APInt(64, N * Layout.getTypeAllocSize(Element)), Layout);
    auto *Real = dyn_cast_if_present<ConstantFP>(C);
    if (!isa_and_present<ConstantData>(C) || (Real && Real->isNaN()))
      return nullptr;
    Elements.push_back(C);
  }
  return ConstantArray::get(Array, Elements);
}

static Error shapeGlobal(GlobalVariable &Object) {
  constexpr uint64_t MaxTableBytes = 1 << 22;
  const DataLayout &Layout = Object.getDataLayout();
  uint64_t Bytes = Layout.getTypeAllocSize(Object.getValueType());
  Constant *Contents = PoisonValue::get(variableType(Object, Bytes, Layout));
  if (Object.getAddressSpace() != LocalSpace) {
    Type *Element = widestAccessedType(&Object);
    if (Bytes > MaxTableBytes)
      return refuse(Object, "a constant table is larger than 4 MiB");
    Contents = readTable(Object, Element);
    if (!Contents)
      Contents =
          readTable(Object, Type::getIntNTy(Object.getContext(),
                                            Element->getScalarSizeInBits()));
    if (!Contents)
      return refuse(Object, "a constant table can hold only numbers");
  }
  Object.setAlignment(Object.getPointerAlignment(Layout));
  Object.replaceInitializer(Contents);
  return Error::success();
}

Error shapeArrays(Module &M) {
  for (GlobalVariable &Object : M.globals())
    if (any_of(Object.users(), IsaPred<Instruction>))
      if (Error Failure = shapeGlobal(Object))
        return Failure;
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (auto *Object = dyn_cast<AllocaInst>(&I)) {
        constexpr uint64_t MaxPrivateBytes = 1 << 30;
        std::optional<TypeSize> Bytes =
            Object->getAllocationSize(M.getDataLayout());
        if (!Bytes || *Bytes > MaxPrivateBytes)
          return refuse(I, "a private array is larger than 1 GiB");
        Object->setAllocatedType(
            variableType(*Object, *Bytes, M.getDataLayout()));
        Object->setOperand(
            0, ConstantInt::get(Type::getInt32Ty(M.getContext()), 1));
      }
  return Error::success();
}

} // namespace kfe::legalise
