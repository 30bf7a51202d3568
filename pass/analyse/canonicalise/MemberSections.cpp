// An address that this misses keeps the whole object as its root. The launch
// then compares it with the section as it would any other array, which is safe.

#include "pass/analyse/canonicalise/MemberSections.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

static constexpr uint64_t UnknownSize = INT64_MAX;

/// The bytes from \p Offset to the end of the innermost member or row of \p T
/// that has room for \p Needed there.
static uint64_t restOfMember(Type *T, uint64_t Offset, uint64_t Needed,
                             const DataLayout &Layout) {
  uint64_t Size = Layout.getTypeAllocSize(T);
  if (Offset >= Size || !T->isAggregateType())
    return Size - std::min(Offset, Size);
  APInt Within(64, Offset);
  Type *Part = T;
  Layout.getGEPIndexForOffset(Part, Within);
  bool HasRoom =
      Within.getZExtValue() + Needed <= Layout.getTypeAllocSize(Part);
  return HasRoom && (T->isStructTy() || Part->isAggregateType())
             ? restOfMember(Part, Within.getZExtValue(), Needed, Layout)
             : Size - Offset;
}

/// A constant address does not say what it was the address of.
static std::optional<uint64_t> sizeInGlobal(Value *Base, const Section &Stated,
                                            const DataLayout &Layout) {
  int64_t Offset = 0;
  auto *Global = dyn_cast<GlobalVariable>(
      GetPointerBaseWithConstantOffset(Base, Offset, Layout));
  if (!Global || !Global->getValueType()->isSized() || Offset < 0)
    return std::nullopt;
  // The section's array has more than one of its elements, if that is all that
  // is known.
  uint64_t Needed = 0;
  if (match(Stated.Bytes, m_ConstantInt(Needed)))
    Needed +=
        Stated.Begin->getPointerOffsetFrom(Stated.Base, Layout).value_or(0);
  else if (match(Stated.Bytes, m_Mul(m_Value(), m_ConstantInt(Needed))))
    ++Needed;
  uint64_t Size = restOfMember(Global->getValueType(), Offset, Needed, Layout);
  if (Size == 0 || Size == Layout.getTypeAllocSize(Global->getValueType()))
    return std::nullopt;
  return Size;
}

/// The size of the member or row that starts at \p Base, if it is one.
static std::optional<uint64_t> sizeOfPart(Value *Base, const Section &Stated,
                                          const DataLayout &Layout) {
  if (isa<Constant>(Base))
    return sizeInGlobal(Base, Stated, Layout);
  // A section's base is the address of its array's first element.
  auto *Step = dyn_cast<GEPOperator>(Base);
  auto SelectsField = [&] {
    return Step->getSourceElementType()->isStructTy() &&
           Step->getNumIndices() > 1;
  };
  if (Step && Step->hasAllZeroIndices() && !SelectsField())
    Step = dyn_cast<GEPOperator>(Step->getPointerOperand());
  if (!Step || (Step->hasAllZeroIndices() && !SelectsField() &&
                !Step->getResultElementType()->isArrayTy()))
    return std::nullopt;
  // A flexible array member and a row of variable length have no size here.
  Type *Part = Step->getResultElementType();
  return (SelectsField() || Part->isArrayTy()) && !Part->isEmptyTy()
             ? Layout.getTypeAllocSize(Part)
             : UnknownSize;
}

/// Whether the two are computed alike. If memory has changed in between, they
/// merely become different roots.
static bool isSameAddress(Value *A, Value *B, unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 12;
  A = A->stripPointerCasts();
  B = B->stripPointerCasts();
  auto *X = dyn_cast<Instruction>(A), *Y = dyn_cast<Instruction>(B);
  return A == B ||
         (X && Y && Depth < MaxDepth && !isa<PHINode, AllocaInst>(X) &&
          X->isSameOperationAs(Y, Instruction::CompareIgnoringAlignment) &&
          equal(
              X->operand_values(), Y->operand_values(),
              [&](Value *P, Value *Q) {
                return isSameAddress(P, Q, Depth + 1);
              }));
}

/// Whether \p User of an address \p Offset into a part stays within its \p
/// Size. The first member has the address of the whole, and so of its
/// neighbours.
static bool staysInPart(const Instruction &User, int64_t Offset,
                        uint64_t Size) {
  SmallMapVector<Value *, APInt, 4> Scales;
  APInt Fixed(64, Offset, /*isSigned=*/true);
  if (const auto *Step = dyn_cast<GEPOperator>(&User))
    Step->collectOffset(User.getDataLayout(), 64, Scales, Fixed);
  return Fixed.ult(Size) &&
         all_of(make_second_range(Scales),
                [&](const APInt &Scale) { return Scale.ult(Size); });
}

static void separate(ScratchLoop &Copy, Value *Base, uint64_t Size,
                     StringRef Name) {
  const DataLayout &Layout = Copy.F->getDataLayout();
  SmallVector<std::pair<Use *, int64_t>> Uses;
  for (Instruction &I : instructions(*Copy.F)) {
    // Its own users are looked at instead.
    if (I.getType()->isPointerTy() && I.stripPointerCasts() != &I)
      continue;
    for (Use &Operand : I.operands()) {
      if (!Operand->getType()->isPointerTy() || isa<Function>(Operand))
        continue;
      std::optional<int64_t> Offset;
      if (isSameAddress(Operand, Base))
        Offset = 0;
      else if (isa<Constant>(Operand->stripPointerCasts()) &&
               isa<Constant>(Base))
        Offset = Operand->getPointerOffsetFrom(Base, Layout);
      // Another clause may name a part with the same address.
      bool IsOtherClause = asMarker(&I, Marker::ClauseBase) &&
                           Copy.sectionOf(cast<CallInst>(I)).Name != Name;
      if (Offset && *Offset >= 0 && !IsOtherClause &&
          staysInPart(I, *Offset, Size))
        Uses.emplace_back(&Operand, *Offset);
    }
  }

  for (auto [Operand, Offset] : Uses) {
    auto *Before = cast<Instruction>(Operand->getUser());
    if (auto *Phi = dyn_cast<PHINode>(Before))
      Before = Phi->getIncomingBlock(*Operand)->getTerminator();
    IRBuilder<> Builder(Before);
    Value *Start = isa<Constant>(Base) ? Base : Operand->get();
    Value *Member =
        createMarker(Builder, Marker::Member, Builder.getPtrTy(),
                     Start->stripPointerCasts(), valueName(Name.str()));
    *Operand = Builder.CreatePtrAdd(Member, Builder.getInt64(Offset));
  }
}

void kfe::separateMemberSections(ScratchLoop &Copy) {
  for (CallInst *Clause : findMarkers(*Copy.F, Marker::ClauseBase)) {
    const ScratchSection &Stated = Copy.sectionOf(*Clause);
    Value *Base = Clause->getArgOperand(1);
    if (isa<Constant>(Base->stripPointerCasts()))
      Base = Base->stripPointerCasts();
    if (Stated.isPrivate() ||
        asMarker(Base->stripPointerCasts(), Marker::Member))
      continue;
    if (auto Size = sizeOfPart(Base, *Stated.OnHost, Copy.F->getDataLayout()))
      separate(Copy, Base, *Size, Stated.Name);
  }
  Copy.invalidate();
}

void kfe::dropVaryingMembers(ScratchLoop &Copy) {
  for (CallInst *Member : findMarkers(*Copy.F, Marker::Member))
    if (Copy.loop()->contains(Member)) {
      Member->replaceAllUsesWith(Member->getArgOperand(0));
      Member->eraseFromParent();
    }
}
