#include "pass/analyse/dependence/Dependence.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Debug.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

#define DEBUG_TYPE "kfe-dependence"

/// A symbolic distance is compared with this many strides either way.
constexpr int64_t MaxSymbolicDistance = 4;

/// Whether \p V is made of \p L's counters by signed arithmetic that never
/// wraps.
static bool neverWraps(Value *V, const Loop &L, unsigned Depth = 0) {
  if (L.isLoopInvariant(V))
    return true;
  auto *I = cast<Instruction>(V);
  if (auto *Phi = dyn_cast<PHINode>(I))
    return Phi->getParent() == L.getHeader() &&
           match(Phi->getIncomingValueForBlock(L.getLoopLatch()),
                 m_NSWAdd(m_Specific(Phi), m_ConstantInt()));
  bool IsExact = isa<OverflowingBinaryOperator>(I)
                     ? I->hasNoSignedWrap()
                     : match(I, m_DisjointOr(m_Value(), m_Value()));
  return IsExact && Depth < MaxAnalysisRecursionDepth &&
         all_of(
             I->operands(),
             [&](Value *Part) { return neverWraps(Part, L, Depth + 1); });
}

/// ScalarEvolution seldom sees through the extension of an index, so that is
/// done here.
static const SCEV *offsetOf(Instruction &Access, const Loop &L,
                            ScalarEvolution &SE) {
  Value *Address = *addressUse(Access), *Narrow = nullptr;
  auto *Indexed = dyn_cast<GetElementPtrInst>(Address);
  if (!Indexed || Indexed->getNumIndices() != 1 ||
      isa<GEPOperator>(Indexed->getPointerOperand()) ||
      !L.isLoopInvariant(Indexed->getPointerOperand()) ||
      !match(Indexed->getOperand(1), m_SExtLike(m_Value(Narrow))) ||
      !neverWraps(Narrow, L))
    return SE.removePointerBase(SE.getSCEV(Address));
  const auto *Index = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Narrow));
  Type *Wide = Indexed->getOperand(1)->getType();
  const SCEV *Size = SE.getSizeOfExpr(Wide, Indexed->getSourceElementType());
  if (!Index || !Index->isAffine())
    return SE.removePointerBase(SE.getSCEV(Address));
  // Constants come out of the extension, so that neighbours can be compared.
  const SCEV *Start = Index->getStart(), *Shift = SE.getZero(Narrow->getType());
  if (isa<SCEVAddExpr>(Start) && isa<SCEVConstant>(Start->operands()[0]))
    Shift = Start->operands()[0];
  else if (isa<SCEVConstant>(Start))
    Shift = Start;
  auto Widen = [&](const SCEV *S) {
    return SE.getMulExpr(Size, SE.getSignExtendExpr(S, Wide));
  };
  return SE.getAddRecExpr(
      SE.getAddExpr(Widen(SE.getMinusSCEV(Start, Shift)), Widen(Shift)),
      Widen(Index->getStepRecurrence(SE)), Index->getLoop(), SCEV::FlagAnyWrap);
}

Subscript::Subscript(Instruction &Access, const Loop &L, ScalarEvolution &SE)
    : L(&L), Bytes(accessedBytes(Access)), Offset(offsetOf(Access, L, SE)) {
  assert(L.contains(&Access) && "the access is in another loop");
  const SCEV *Rest = Offset;
  bool MovesWithInnerLoop = false;
  while (!SE.isLoopInvariant(Rest, &L)) {
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(Rest);
    if (!Counter || !Counter->isAffine() ||
        !SE.isLoopInvariant(Counter->getOperand(1), &L))
      return;
    if (Counter->getLoop() == &L)
      Stride = Counter->getOperand(1);
    else
      MovesWithInnerLoop = true;
    Rest = Counter->getStart();
  }
  if (!Stride)
    Stride = SE.getZero(Offset->getType());
  if (!MovesWithInnerLoop)
    First = Rest;
}

static std::optional<int64_t> smallConstant(const SCEV *S) {
  const auto *Number = dyn_cast<SCEVConstant>(S);
  if (!Number || !Number->getAPInt().isSignedIntN(32))
    return std::nullopt;
  return Number->getAPInt().getSExtValue();
}

/// \p B starts \p Shift bytes after \p A, and both move by \p Stride.
static Dependence testNumbers(const Subscript &A, const Subscript &B,
                              int64_t Shift, int64_t Stride) {
  // They overlap where Shift + Stride * Distance lies strictly between these.
  const int64_t Below = -int64_t(B.Bytes), Above = A.Bytes;
  if (Stride == 0)
    return Below < Shift && Shift < Above ? Dependence{Dependence::Carried, 1}
                                          : Dependence{Dependence::Independent};
  int64_t Least = divideFloorSigned(Below - Shift, std::abs(Stride)) + 1;
  int64_t Most = divideCeilSigned(Above - Shift, std::abs(Stride)) - 1;
  if (Least > Most || (Least == 0 && Most == 0))
    return {Dependence::Independent};
  int64_t Nearest =
      Most > 0 ? std::max<int64_t>(Least, 1) : std::min<int64_t>(Most, -1);
  return {Dependence::Carried, Stride > 0 ? Nearest : -Nearest};
}

/// Whether \p Shift is a multiple of \p Period, plus a constant that keeps the
/// two accesses apart within it.
static bool areDifferentFields(const Subscript &A, const Subscript &B,
                               const SCEV *Shift, int64_t Period) {
  if (Period == 0 || !A.isSimple() || !B.isSimple())
    return false;
  int64_t Rest = 0;
  for (const SCEV *Term :
       isa<SCEVAddExpr>(Shift) ? Shift->operands() : ArrayRef(Shift)) {
    std::optional<int64_t> Factor =
        smallConstant(isa<SCEVMulExpr>(Term) ? Term->operands()[0] : Term);
    if (!Factor || (isa<SCEVMulExpr>(Term) && *Factor % Period != 0))
      return false;
    Rest += *Factor;
  }
  Rest = mod(Rest, Period);
  return Rest >= int64_t(A.Bytes) && Rest + int64_t(B.Bytes) <= Period;
}

Dependence kfe::testDependence(const Subscript &A, const Subscript &B,
                               ScalarEvolution &SE) {
  if (!A.Stride || A.Stride != B.Stride)
    return {Dependence::Unknown};
  const bool AreSimple = A.isSimple() && B.isSimple();
  const SCEV *Shift = AreSimple ? SE.getMinusSCEV(B.First, A.First)
                                : SE.getMinusSCEV(B.Offset, A.Offset);
  std::optional<int64_t> KnownStride = smallConstant(A.Stride),
                         KnownShift = smallConstant(Shift);
  if (KnownStride && KnownShift) {
    // Inner loops only add to the places where the two may meet.
    Dependence Found = testNumbers(A, B, *KnownShift, *KnownStride);
    return AreSimple || Found.Kind == Dependence::Carried ? Found
                                                          : Dependence{};
  }

  // Different fields of an array of structs never meet, whatever the indices.
  if (KnownStride && areDifferentFields(A, B, Shift, std::abs(*KnownStride)))
    return {Dependence::Independent};

  for (int64_t Distance :
       seq_inclusive(-MaxSymbolicDistance, MaxSymbolicDistance))
    if (Distance != 0 &&
        Shift == SE.getMulExpr(A.Stride, SE.getConstant(Shift->getType(),
                                                        -Distance, true)))
      return {Dependence::Carried, Distance};

  // Whatever the stride is, it is enough that both lie within one.
  if (AreSimple && KnownShift) {
    int64_t Span = std::max<int64_t>(A.Bytes, *KnownShift + B.Bytes) -
                   std::min<int64_t>(0, *KnownShift);
    if (SE.getSignedRange(A.Stride).abs().getUnsignedMin().uge(Span))
      return {Dependence::Independent};
  }
  return {Dependence::Unknown};
}

bool kfe::proveIndependence(ArrayRef<Instruction *> Accesses, const Loop &L,
                            ScalarEvolution &SE) {
  for (Instruction *Write : Accesses) {
    if (!writesMemory(*Write))
      continue;
    Subscript Written(*Write, L, SE);
    for (Instruction *Other : Accesses) {
      Dependence Found = testDependence(Written, {*Other, L, SE}, SE);
      LLVM_DEBUG(dbgs() << *Write << '\n'
                        << *Other << "\n    ";
                 Found.print(dbgs()));
      if (Found.Kind != Dependence::Independent)
        return false;
    }
  }
  return true;
}

void Dependence::print(raw_ostream &Out) const {
  switch (Kind) {
  case Independent:
    Out << "independent\n";
    return;
  case Carried:
    Out << "carried, at distance " << Distance << '\n';
    return;
  case Unknown:
    Out << "unknown\n";
    return;
  }
}
