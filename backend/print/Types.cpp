#include "backend/print/Types.h"

#include "backend/LegalIR.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kfe {

static constexpr unsigned DefaultMaskBits = 32;
static constexpr unsigned SearchLimit = 16;

unsigned naturalMaskBits(const Value *V) {
  SmallSetVector<const Value *, 8> Sources;
  Sources.insert(V);
  for (unsigned N = 0; N < Sources.size() && N < SearchLimit; ++N) {
    const auto *I = dyn_cast<Instruction>(Sources[N]);
    if (!I || isa<CallInst>(I))
      continue;
    if (isa<CmpInst>(I))
      return I->getOperand(0)->getType()->getScalarSizeInBits();
    for (const Value *Operand : I->operands())
      if (isMask(Operand->getType()))
        Sources.insert(Operand);
  }
  return DefaultMaskBits;
}

/// Positive if \p I computes on unsigned operands, negative if on signed ones.
static int unsignedLeaning(const Instruction &I) {
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return Compare->hasSameSign() ? 0
                                  : Compare->isUnsigned() - Compare->isSigned();
  if (std::optional<Builtin> Callee = calledBuiltin(&I))
    return Callee->Overload == Signature::Unsigned ? 1 : -1;
  switch (I.getOpcode()) {
  case Instruction::Add:
  case Instruction::Sub:
  case Instruction::Mul:
    return I.hasNoSignedWrap() ? -1 : 1;
  case Instruction::ZExt:
  case Instruction::UIToFP:
    return !I.hasNonNeg();
  case Instruction::Shl:
  case Instruction::LShr:
  case Instruction::UDiv:
  case Instruction::URem:
    return 1;
  case Instruction::AShr:
  case Instruction::SDiv:
  case Instruction::SRem:
  case Instruction::SExt:
  case Instruction::SIToFP:
    return -1;
  case Instruction::GetElementPtr:
    return cast<GEPOperator>(I).hasNoUnsignedWrap() ? 0 : -1;
  default:
    return 0;
  }
}

static int unsignedVotes(const Value *V) {
  int Votes = 0;
  for (const User *U : V->users())
    Votes += unsignedLeaning(*cast<Instruction>(U));
  return Votes;
}

/// The votes of the integers that are loaded through \p Pointer.
static int pointeeVotes(const Value *Pointer, unsigned Depth = 0) {
  int Votes = 0;
  for (const User *U : Pointer->users())
    if (isa<LoadInst>(U))
      Votes += unsignedVotes(U);
    else if (isa<GetElementPtrInst>(U) && Depth == 0)
      Votes += pointeeVotes(U, Depth + 1);
  return Votes;
}

CType chooseType(ArrayRef<const Value *> Values) {
  const Value *First = Values.front();
  CType T{First->getType()};
  int Votes = 0;
  if (isMask(T.IR)) {
    T.MaskBits = naturalMaskBits(First);
  } else if (T.IR->isPointerTy()) {
    T.Pointee = pointeeType(First);
    Votes = T.Pointee->isIntegerTy() ? pointeeVotes(First) : 0;
  } else if (T.IR->isIntOrIntVectorTy() && !T.IR->isIntegerTy(1)) {
    for (const Value *V : Values) {
      Votes += 2 * unsignedVotes(V);
      if (isa<BinaryOperator>(V))
        Votes += unsignedLeaning(*cast<Instruction>(V));
    }
  }
  T.Unsigned = Votes > 0;
  return T;
}

CType resultType(const Function &F) {
  CType T{F.getReturnType()};
  if (isMask(T.IR))
    T.MaskBits = DefaultMaskBits;
  return T;
}

std::string qualifier(unsigned Space) {
  return Space == PrivateSpace ? "" : addressSpaceName(Space).str() + " ";
}

/// Whether \p Store is to an object that no other pointer reaches, and whose
/// scalars are all accessed as one type.
static bool isSelfContained(const StoreInst &Store,
                            DenseMap<const Value *, bool> &Known) {
  const Value *Object = getUnderlyingObject(Store.getPointerOperand());
  const auto *Parameter = dyn_cast<Argument>(Object);
  if (!isIdentifiedObject(Object) ||
      (Parameter && !isKernel(*Parameter->getParent())))
    return false;
  auto [Entry, IsNew] = Known.try_emplace(Object, false);
  if (!IsNew)
    return Entry->second;
  SmallVector<const Value *> Pointers{Object};
  while (!Pointers.empty())
    for (const User *U : Pointers.pop_back_val()->users()) {
      if (isa<GetElementPtrInst>(U))
        Pointers.push_back(U);
      else if (!isa<LoadInst, StoreInst>(U) ||
               getLoadStoreType(U)->getScalarType() != getLoadStoreType(&Store))
        return false;
    }
  return Entry->second = true;
}

TypeNames::TypeNames(const Module &M) {
  DenseMap<const Value *, bool> Known;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Store = dyn_cast<StoreInst>(&I)) {
        const Type *T = Store->getValueOperand()->getType();
        if (!T->isVectorTy() && !T->isIntegerTy(8) &&
            !isSelfContained(*Store, Known))
          Stored[Store->getPointerAddressSpace()].insert(T);
      }
}

std::string TypeNames::name(const CType &T) {
  if (T.IR->isVoidTy())
    return "void";
  if (T.IR->isIntegerTy(1))
    return "bool";
  if (T.MaskBits)
    return arithmeticTypeName(T.IR->getWithNewBitWidth(T.MaskBits));
  if (!T.Pointee)
    return arithmeticTypeName(T.IR, T.Unsigned);
  unsigned Space = T.IR->getPointerAddressSpace();
  return qualifier(Space) + inMemory({T.Pointee, T.Unsigned}, Space) + " *";
}

std::string TypeNames::declaration(const CType &T, StringRef Name) {
  return (name(T) + (T.Pointee ? "" : " ") + Name).str();
}

std::string TypeNames::inMemory(const CType &T, unsigned Space,
                                MaybeAlign Alignment) {
  std::string Plain = name(T);
  uint64_t ElementSize = T.IR->getScalarSizeInBits() / 8;
  uint64_t Size = ElementSize * laneCount(T.IR);
  uint64_t Known = Alignment ? Alignment->value() : Size;
  std::string Name, Attributes = "may_alias";
  if (Known < Size) {
    Known = std::min(Known, ElementSize);
    Name = formatv("{0}_a{1}", Plain, Known);
    Attributes += formatv(", aligned({0})", Known);
  } else if (T.IR->isVectorTy() ||
             (Size > 1 && Stored[Space].size() > Stored[Space].count(T.IR))) {
    // Any two arrays may be the same memory, so a type is exempt from C's
    // aliasing rule as soon as another is stored in its address space.
    Name = Plain + "_alias";
  } else {
    return Plain;
  }
  Typedefs[Name] = formatv("typedef {0} __attribute__(({1})) {2};\n", Plain,
                           Attributes, Name);
  return Name;
}

std::string TypeNames::typedefs() const {
  std::string Text;
  for (const auto &[Name, Line] : Typedefs)
    Text += Line;
  return Text;
}

} // namespace kfe
