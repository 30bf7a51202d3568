// Rewrites each address as one subscript, `base[index]`, right where it is
// used.
//
// A chain of getelementptrs is a sum of scaled indices and a constant. It is
// followed for as long as every term is a whole number of the elements
// accessed. The link that is not, such as a buffer plus an offset in bytes,
// becomes the base. The chain to a private, local or constant array is always
// followed to its end, if need be in bytes, so that no pointer ever leaves the
// array.

#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "backend/legalise/Rewrite.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe::legalise {

namespace {

/// Base + the sum of the terms + Bytes.
struct Address {
  Value *Base;
  /// Indices with their scales in bytes, last link first.
  SmallVector<std::pair<Value *, APInt>> Terms = {};
  APInt Bytes = APInt(64, 0);
  bool OnlyForwards = true;
};

} // namespace

/// Moves constant factors from \p Index to \p Scale until that is a multiple of
/// \p Unit, and says whether it is.
static bool scaleTo(int64_t Unit, Value *&Index, APInt &Scale) {
  while (Scale.srem(Unit) != 0) {
    Value *Inner = nullptr;
    const APInt *Factor = nullptr;
    if (!Index->getType()->isIntegerTy(64))
      return false;
    if (match(Index, m_NSWShl(m_Value(Inner), m_APInt(Factor))))
      Scale = Scale.shl(*Factor);
    else if (match(Index, m_NSWMul(m_Value(Inner), m_APInt(Factor))))
      Scale *= *Factor;
    else
      return false;
    Index = Inner;
  }
  return true;
}

/// Takes one more link into \p A, if it is in whole units.
static bool absorb(Address &A, int64_t Unit) {
  auto *Link = dyn_cast<GetElementPtrInst>(A.Base);
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Bytes(64, 0);
  if (!Link ||
      !Link->collectOffset(Link->getDataLayout(), 64, Indices, Bytes) ||
      Bytes.srem(Unit) != 0)
    return false;
  auto Terms = Indices.takeVector();
  for (auto &[Index, Scale] : Terms)
    if (!scaleTo(Unit, Index, Scale))
      return false;
  append_range(A.Terms, reverse(Terms));
  A.Bytes += Bytes;
  A.Base = Link->getPointerOperand();
  A.OnlyForwards &= Link->hasNoUnsignedWrap();
  return true;
}

/// Whether \p V is a buffer plus an offset: what the user knows as an array.
static bool isArrayStart(const Value *V) {
  const Value *Buffer = nullptr, *Offset = nullptr;
  return match(V, m_PtrAdd(m_Value(Buffer), m_Value(Offset))) &&
         isa<Argument>(Buffer) && isa<Argument, LoadInst>(Offset);
}

/// Whether the base of \p A is a row that \p Around walks along. Added to the
/// subscript, its offset would cost pocl an instruction in every iteration.
static bool isRow(const Address &A, const Loop *Around) {
  const auto *Link = dyn_cast<GetElementPtrInst>(A.Base);
  return Around && Around->isInnermost() && Link && !Around->contains(Link) &&
         !A.Terms.empty() && !Link->hasAllConstantIndices() &&
         isa<Argument>(getUnderlyingObject(Link));
}

static Address follow(Value *Pointer, int64_t Unit,
                      const Loop *Around = nullptr) {
  constexpr unsigned MaxTerms = 8;
  Address A{Pointer};
  while (!isArrayStart(A.Base) && !isRow(A, Around) &&
         A.Terms.size() < MaxTerms && absorb(A, Unit))
    ;
  return A;
}

static Value *build(const Address &A, Type *Element, Instruction *Before) {
  IRBuilder<NoFolder> B(Before);
  int64_t Unit = Element->getScalarSizeInBits() / 8;
  Value *Sum = nullptr;
  auto Add = [&](Value *Term) { Sum = Sum ? B.CreateNSWAdd(Sum, Term) : Term; };
  for (const auto &[Index, Scale] : reverse(A.Terms)) {
    // A private copy of an extension can vanish into the subscript.
    Value *Wide = isa<SExtInst, ZExtInst>(Index)
                      ? B.Insert(cast<CastInst>(Index)->clone())
                      : Index;
    Wide = B.CreateSExt(Wide, B.getInt64Ty());
    Add(Scale == Unit ? Wide
                      : B.CreateNSWMul(Wide, B.getInt(Scale.sdiv(Unit))));
  }
  if (!A.Bytes.isZero())
    Add(B.getInt(A.Bytes.sdiv(Unit)));
  if (!Sum)
    return A.Base;
  return B.CreateGEP(Element, A.Base, Sum, "",
                     A.OnlyForwards ? GEPNoWrapFlags::noUnsignedWrap()
                                    : GEPNoWrapFlags::none());
}

/// \p Link in the new form, before \p Before.
static Value *flatten(GetElementPtrInst *Link, Type *Element,
                      Instruction *Before, const Loop *Around = nullptr) {
  Address A = follow(Link, Element->getScalarSizeInBits() / 8, Around);
  if (A.Base == Link ||
      (isa<GetElementPtrInst>(A.Base) &&
       isa<AllocaInst, GlobalVariable>(getUnderlyingObject(A.Base)))) {
    Element = Type::getInt8Ty(Link->getContext());
    A = Address{Link};
    absorb(A, 1);
    if (isa<AllocaInst, GlobalVariable>(getUnderlyingObject(Link)))
      A = follow(Link, 1);
  }
  return build(A, Element, Before);
}

static void flattenFunction(Function &F) {
  SmallVector<GetElementPtrInst *> Links;
  SmallVector<Instruction *> Accesses;
  for (Instruction &I : instructions(F))
    if (auto *Link = dyn_cast<GetElementPtrInst>(&I))
      Links.push_back(Link);
    else if (isa<LoadInst, StoreInst, CallInst>(I))
      Accesses.push_back(&I);

  LoopInfo Loops{DominatorTree(F)};
  for (Instruction *I : Accesses)
    for (Use &U : I->operands())
      if (auto *Link = dyn_cast<GetElementPtrInst>(U);
          Link && !isArrayStart(Link))
        U = flatten(Link,
                    isa<CallInst>(I) ? pointeeType(Link, true)
                                     : getLoadStoreType(I)->getScalarType(),
                    I, Loops.getLoopFor(I->getParent()));
  // What is still used is a pointer in its own right.
  for (GetElementPtrInst *Link : reverse(Links)) {
    if (!Link->use_empty()) {
      Value *Flat = flatten(Link, pointeeType(Link, true), Link);
      if (!Flat->hasName() && isa<GetElementPtrInst>(Flat))
        Flat->takeName(Link);
      Link->replaceAllUsesWith(Flat);
    }
    Link->eraseFromParent();
  }
  removeDeadCode(F);
}

Error flattenAddresses(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      flattenFunction(F);
  return Error::success();
}

} // namespace kfe::legalise
