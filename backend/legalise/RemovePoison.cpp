// LLVM may run an `nsw` operation early and ignore its poison; in C the
// overflow itself is undefined. So `nsw` stays only where there is no overflow:
// where the operands' ranges exclude it, or where poison would be sure to reach
// a branch or an address. The rest is printed unsigned. With every operation
// defined, freeze has nothing left to do.

#include "backend/legalise/Passes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe::legalise {

namespace {

class OverflowProver {
public:
  explicit OverflowProver(Function &F)
      : Dominators(F), PostDominators(F), Loops(Dominators) {
    // Users come before their operands, but for phis.
    for (BasicBlock *Block : post_order(&F))
      for (Instruction &I : reverse(*Block))
        if (any_of(I.uses(), [&](const Use &U) { return isFatal(U); }))
          NeverPoison.insert(&I);
  }

  bool cannotOverflow(const Instruction &I) const {
    if (I.hasNoSignedWrap() && NeverPoison.contains(&I))
      return true;
    // The operands' own flags may be about to go.
    SimplifyQuery Query(I.getDataLayout(), &Dominators, nullptr, &I,
                        /*UseInstrInfo=*/false);
    const Value *X = I.getOperand(0), *Y = I.getOperand(1);
    OverflowResult Result = OverflowResult::MayOverflow;
    if (I.getOpcode() == Instruction::Add)
      Result = computeOverflowForSignedAdd(X, Y, Query);
    else if (I.getOpcode() == Instruction::Sub)
      Result = computeOverflowForSignedSub(X, Y, Query);
    else if (I.getOpcode() == Instruction::Mul)
      Result = computeOverflowForSignedMul(X, Y, Query);
    return Result == OverflowResult::NeverOverflows;
  }

  bool isNeverPoison(const Instruction &I) const {
    return NeverPoison.contains(&I);
  }

private:
  /// Whether \p Later runs each time that \p Earlier has.
  bool alwaysFollows(const BasicBlock *Earlier, const BasicBlock *Later) const {
    if (Earlier == Later)
      return true;
    const Loop *L = Loops.getLoopFor(Earlier);
    return PostDominators.dominates(Later, Earlier) &&
           (!L || (L->contains(Later) && L->getLoopLatch() &&
                   Dominators.dominates(Later, L->getLoopLatch())));
  }

  /// Whether poison in \p U is sure to be undefined behaviour.
  bool isFatal(const Use &U) const {
    const auto *Source = cast<Instruction>(U.get());
    const auto *Reader = cast<Instruction>(U.getUser());
    // A vector can be poison in a lane that nothing reads.
    if (Source->getType()->isVectorTy() || isa<PHINode>(Reader) ||
        !alwaysFollows(Source->getParent(), Reader->getParent()))
      return false;
    return (NeverPoison.contains(Reader) && propagatesPoison(U)) ||
           mustTriggerUB(Reader, SmallPtrSet<const Value *, 1>{Source});
  }

  DominatorTree Dominators;
  PostDominatorTree PostDominators;
  LoopInfo Loops;
  DenseSet<const Instruction *> NeverPoison;
};

} // namespace

/// The sum or product that LLVM has made \p I from, if any.
static Instruction *asArithmetic(Instruction &I) {
  Value *X = nullptr, *Y = nullptr;
  const APInt *Shift = nullptr;
  if (match(&I, m_DisjointOr(m_Value(X), m_Value(Y))))
    return BinaryOperator::CreateNSWAdd(X, Y);
  constexpr unsigned MaxReadableShift = 12;
  if (match(&I, m_NSWShl(m_Value(X), m_APInt(Shift))) &&
      Shift->ule(MaxReadableShift))
    return BinaryOperator::CreateNSWMul(
        X, ConstantInt::get(I.getType(), 1U << Shift->getZExtValue()));
  return nullptr;
}

static void removeFrom(Function &F) {
  OverflowProver Prover(F);
  SmallVector<Instruction *> Defined;
  for (Instruction &I : instructions(F)) {
    if (!isa<BinaryOperator>(I) || !I.getType()->isIntOrIntVectorTy())
      continue;
    if (Prover.isNeverPoison(I) && I.getType()->getScalarSizeInBits() >= 32)
      Defined.push_back(&I);
    if (isa<OverflowingBinaryOperator>(I))
      I.setHasNoSignedWrap(Prover.cannotOverflow(I));
  }
  for (Instruction *I : Defined)
    if (Instruction *Plainer = asArithmetic(*I))
      ReplaceInstWithInst(I, Plainer);

  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<FreezeInst>(I)) {
      I.replaceAllUsesWith(I.getOperand(0));
      I.eraseFromParent();
    }
}

Error removePoison(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      removeFrom(F);
  return Error::success();
}

} // namespace kfe::legalise
