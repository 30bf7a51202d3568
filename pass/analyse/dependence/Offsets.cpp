#include "pass/analyse/dependence/Offsets.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

constexpr unsigned MaxDepth = 10;

static const SCEV *lowBits(const SCEV *S, ScalarEvolution &SE,
                           unsigned Depth = 0) {
  Type *Low = Type::getInt32Ty(SE.getContext());
  auto Parts = [&] {
    return map_to_vector(S->operands(), [&](const SCEV *Part) {
      return lowBits(Part, SE, Depth + 1);
    });
  };
  if (Depth == MaxDepth)
    return SE.getTruncateOrNoop(S, Low);
  if (isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(S)) {
    auto Narrow = Parts();
    if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S))
      return SE.getAddRecExpr(Narrow, Counter->getLoop(), SCEV::FlagAnyWrap);
    return isa<SCEVAddExpr>(S) ? SE.getAddExpr(Narrow) : SE.getMulExpr(Narrow);
  }
  if (isa<SCEVIntegralCastExpr>(S) &&
      SE.getTypeSizeInBits(S->operands()[0]->getType()) >= 32)
    return Parts().front();
  return SE.getTruncateOrNoop(S, Low);
}

const SCEV *kfe::lowOffset(Value &Address, ScalarEvolution &SE) {
  return lowBits(SE.removePointerBase(SE.getSCEV(&Address)), SE);
}

/// \p V, extended with its sign to \p Wide.
static const SCEV *extended(Value *V, Type *Wide, ScalarEvolution &SE,
                            unsigned Depth = 0) {
  auto *I = dyn_cast<Instruction>(V);
  auto Part = [&](unsigned Operand) {
    return extended(I->getOperand(Operand), Wide, SE, Depth + 1);
  };
  if (!I || Depth == MaxDepth)
    return SE.getNoopOrSignExtend(SE.getSCEV(V), Wide);
  if (match(I, m_SExtLike(m_Value())) || match(I, m_NSWTrunc(m_Value())))
    if (SE.getTypeSizeInBits(I->getOperand(0)->getType()) <=
        SE.getTypeSizeInBits(Wide))
      return Part(0);
  if (match(I, m_DisjointOr(m_Value(), m_Value())))
    return SE.getAddExpr(Part(0), Part(1));
  const APInt *Shift = nullptr;
  if (isa<BinaryOperator>(I) && isa<OverflowingBinaryOperator>(I) &&
      (I->hasNoSignedWrap() || I->getType() == Wide)) {
    if (I->getOpcode() == Instruction::Add)
      return SE.getAddExpr(Part(0), Part(1));
    if (I->getOpcode() == Instruction::Sub)
      return SE.getMinusSCEV(Part(0), Part(1));
    if (I->getOpcode() == Instruction::Mul)
      return SE.getMulExpr(Part(0), Part(1));
    if (match(I->getOperand(1), m_APInt(Shift)) && Shift->ult(31))
      return SE.getMulExpr(Part(0),
                           SE.getConstant(Wide, 1U << Shift->getZExtValue()));
  }
  return SE.getNoopOrSignExtend(SE.getSCEV(V), Wide);
}

const SCEV *kfe::expandedAddress(Value &Address, ScalarEvolution &SE) {
  auto *Indexed = dyn_cast<GetElementPtrInst>(&Address);
  Type *Wide = SE.getEffectiveSCEVType(Address.getType());
  if (!Indexed || Indexed->getNumIndices() != 1 ||
      Indexed->getOperand(1)->getType() != Wide)
    return SE.getSCEV(&Address);
  const SCEV *Base = expandedAddress(*Indexed->getPointerOperand(), SE);
  const SCEV *Index = extended(Indexed->getOperand(1), Wide, SE);
  // ScalarEvolution multiplies out only sums of two terms.
  const SCEV *Size = SE.getSizeOfExpr(Wide, Indexed->getSourceElementType());
  SmallVector<const SCEV *> Terms{Base};
  for (const SCEV *Term :
       isa<SCEVAddExpr>(Index) ? Index->operands() : ArrayRef(Index))
    Terms.push_back(SE.getMulExpr(Size, Term));
  return SE.getAddExpr(Terms);
}

std::optional<int64_t> kfe::knownDistance(const SCEV *From, const SCEV *To,
                                          ScalarEvolution &SE) {
  if (From->getType() != To->getType())
    return std::nullopt;
  std::optional<APInt> Distance = SE.computeConstantDifference(To, From);
  if (!Distance || !Distance->isSignedIntN(32))
    return std::nullopt;
  return Distance->getSExtValue();
}

bool kfe::isKnownBefore(const SCEV *S, const Loop &L, ScalarEvolution &SE) {
  return SE.isLoopInvariant(S, &L) &&
         SCEVExpander(SE, "").isSafeToExpandAt(
             S, L.getLoopPreheader()->getTerminator());
}

const SCEVAddRecExpr *kfe::asRepeatedWalk(const SCEV *S, const Loop &Inner,
                                          ScalarEvolution &SE) {
  const auto *Walk = dyn_cast<SCEVAddRecExpr>(S);
  auto Repeats = [&](const SCEV *Part) {
    return isKnownBefore(Part, *Inner.getParentLoop(), SE);
  };
  return Walk && Walk->getLoop() == &Inner && all_of(Walk->operands(), Repeats)
             ? Walk
             : nullptr;
}
