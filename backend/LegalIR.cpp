#include "backend/LegalIR.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/raw_ostream.h"
#include <climits>

using namespace llvm;

namespace kfe {

static constexpr StringLiteral BuiltinAttribute = "kfe.builtin";

StringRef addressSpaceName(unsigned Space) {
  static constexpr StringLiteral Names[] = {"private", "global", "constant",
                                            "local"};
  return Names[Space];
}

bool isKernel(const Function &F) {
  return !F.isDeclaration() && F.getCallingConv() == CallingConv::SPIR_KERNEL;
}

bool isLegalType(const Type *T) {
  if (const auto *Vector = dyn_cast<FixedVectorType>(T))
    return is_contained({2U, 4U, 8U, 16U}, Vector->getNumElements()) &&
           !T->isPtrOrPtrVectorTy() && isLegalType(Vector->getElementType());
  if (T->isIntegerTy())
    return is_contained({1U, 8U, 16U, 32U, 64U}, T->getIntegerBitWidth());
  return T->isFloatTy() || T->isDoubleTy() || T->isPointerTy() || T->isVoidTy();
}

bool isMask(const Type *T) {
  return T->isVectorTy() && T->isIntOrIntVectorTy(1);
}

unsigned laneCount(const Type *T) {
  const auto *Vector = dyn_cast<FixedVectorType>(T);
  return Vector ? Vector->getNumElements() : 1;
}

static StringRef integerName(unsigned Bits) {
  if (Bits <= 16)
    return Bits <= 8 ? "char" : "short";
  return Bits <= 32 ? "int" : "long";
}

std::string arithmeticTypeName(const Type *T, bool Unsigned) {
  std::string Name;
  if (T->isFPOrFPVectorTy())
    Name = T->getScalarType()->isFloatTy() ? "float" : "double";
  else
    Name =
        ((Unsigned ? "u" : "") + integerName(T->getScalarSizeInBits())).str();
  return T->isVectorTy() ? Name + std::to_string(laneCount(T)) : Name;
}

/// The scalar type that \p U treats its pointer as pointing at, or null.
static Type *accessedType(const Use &U, bool ThroughOffsets) {
  const User *Access = U.getUser();
  if (getLoadStorePointerOperand(Access) == U.get())
    return getLoadStoreType(Access)->getScalarType();
  if (calledBuiltin(Access))
    return Access->getType();
  const auto *Offset = dyn_cast<GetElementPtrInst>(Access);
  return Offset && !ThroughOffsets ? Offset->getSourceElementType() : nullptr;
}

/// The uses of the first \p Limit pointers that are derived from \p Pointer.
static SmallVector<const Use *> derivedUses(const Value *Pointer,
                                            unsigned Limit = UINT_MAX) {
  SmallVector<const Use *> Uses;
  SmallSetVector<const Value *, 8> Derived;
  Derived.insert(Pointer);
  for (unsigned I = 0; I < Derived.size() && I < Limit; ++I)
    for (const Use &U : Derived[I]->uses()) {
      Uses.push_back(&U);
      if (isa<PHINode, SelectInst, GetElementPtrInst>(U.getUser()))
        Derived.insert(U.getUser());
      else if (const auto *Call = dyn_cast<CallInst>(U.getUser()))
        if (const Function *Callee = Call->getCalledFunction())
          if (U.getOperandNo() < Callee->arg_size())
            Derived.insert(Callee->getArg(U.getOperandNo()));
    }
  return Uses;
}

static bool isElementType(Type *T) {
  return T && isLegalType(T) && !T->isVectorTy() &&
         T->getScalarSizeInBits() >= 8;
}

Type *pointeeType(const Value *Pointer, bool ThroughOffsets) {
  constexpr unsigned SearchLimit = 32;
  for (const Use *U : derivedUses(Pointer, SearchLimit))
    if (Type *T = accessedType(*U, ThroughOffsets); isElementType(T))
      return T;
  return Type::getInt8Ty(Pointer->getContext());
}

Type *widestAccessedType(const Value *Pointer) {
  Type *Widest = Type::getInt8Ty(Pointer->getContext());
  for (const Use *U : derivedUses(Pointer))
    if (Type *T = accessedType(*U, /*ThroughOffsets=*/true);
        isElementType(T) &&
        T->getScalarSizeInBits() > Widest->getScalarSizeInBits())
      Widest = T;
  return Widest;
}

uint64_t largestAccess(const Value *Pointer, const DataLayout &Layout) {
  uint64_t Bytes = 0;
  for (const Use *U : derivedUses(Pointer))
    if (getLoadStorePointerOperand(U->getUser()) == U->get())
      Bytes = std::max<uint64_t>(
          Bytes, Layout.getTypeStoreSize(getLoadStoreType(U->getUser())));
  return Bytes;
}

bool isStreamed(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  return Store && Store->hasMetadata(LLVMContext::MD_nontemporal) &&
         Store->getPointerAddressSpace() == GlobalSpace &&
         I.getAccessType()->isVectorTy() &&
         Store->getAlign() >=
             I.getDataLayout().getTypeStoreSize(I.getAccessType());
}

CallInst *callBuiltin(IRBuilderBase &B, Builtin Callee, Type *Result,
                      ArrayRef<Value *> Arguments) {
  SmallVector<Type *> Parameters;
  for (Value *Argument : Arguments)
    Parameters.push_back(Argument->getType());
  auto *Prototype = FunctionType::get(Result, Parameters, false);

  std::string Overload = static_cast<char>(Callee.Overload) + Callee.Name.str();
  std::string Symbol;
  raw_string_ostream(Symbol)
      << BuiltinAttribute << '.' << Overload << ' ' << *Prototype;
  FunctionCallee Declared =
      B.GetInsertBlock()->getModule()->getOrInsertFunction(Symbol, Prototype);

  auto *F = cast<Function>(Declared.getCallee());
  F->addFnAttr(BuiltinAttribute, Overload);
  F->setDoesNotThrow();
  F->setWillReturn();
  if (Callee.Overload == Signature::Fence)
    F->setConvergent();
  else if (none_of(Parameters, [](Type *T) { return T->isPointerTy(); }))
    F->setDoesNotAccessMemory();
  return B.CreateCall(Declared, Arguments);
}

std::optional<Builtin> calledBuiltin(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  if (!Callee)
    return std::nullopt;
  StringRef Overload =
      Callee->getFnAttribute(BuiltinAttribute).getValueAsString();
  if (Overload.empty())
    return std::nullopt;
  return Builtin{Overload.drop_front(), static_cast<Signature>(Overload[0])};
}

Error refuse(const Value &Where, const Twine &Cause) {
  std::string Message;
  raw_string_ostream OS(Message);
  const auto *I = dyn_cast<Instruction>(&Where);
  if (const DILocation *Place = I ? I->getDebugLoc().get() : nullptr)
    OS << Place->getFilename() << ':' << Place->getLine() << ':'
       << Place->getColumn() << ": ";
  OS << "in '" << (I ? I->getFunction()->getName() : Where.getName())
     << "': " << Cause;
  if (I && !I->getDebugLoc()) {
    constexpr size_t QuoteLimit = 160;
    std::string Text;
    raw_string_ostream(Text) << *I;
    OS << " (at `" << StringRef(Text).trim().take_front(QuoteLimit) << "`)";
  }
  return createStringError(Message);
}

} // namespace kfe
