#include "pass/analyse/loop/Contraction.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

bool kfe::fusesMultiplyAdds(const Function &Host) {
  return hasFeature(Host, "fma");
}

static bool isContractible(const Value &V) {
  const auto *Operation = dyn_cast<FPMathOperator>(&V);
  return Operation && Operation->hasAllowContract();
}

static bool isSum(const Instruction &I) {
  return is_contained({Instruction::FAdd, Instruction::FSub}, I.getOpcode());
}

bool kfe::mayContractOnHost(const Instruction &I) {
  return match(&I, m_Intrinsic<Intrinsic::fmuladd>()) ||
         (isSum(I) && isContractible(I) && fusesMultiplyAdds(*I.getFunction()));
}

/// Returns what takes the place of \p I, or null.
static Value *settle(Instruction &I, bool Fuses) {
  IRBuilder<> Builder(&I);
  FastMathFlags Flags = I.getFastMathFlags();
  Flags.setAllowContract();
  Builder.setFastMathFlags(Flags);
  Value *Left = nullptr, *Right = nullptr, *Addend = nullptr;
  if (match(&I, m_Intrinsic<Intrinsic::fmuladd>(m_Value(Left), m_Value(Right),
                                                m_Value(Addend))))
    return Fuses ? Builder.CreateFMA(Left, Right, Addend)
                 : Builder.CreateFAdd(Builder.CreateFMul(Left, Right), Addend);
  if (match(&I, m_Intrinsic<Intrinsic::fma>()))
    I.setHasAllowContract(false);
  if (!Fuses || !isSum(I) || !isContractible(I))
    return nullptr;
  for (unsigned Side : {0, 1})
    if (match(I.getOperand(Side),
              m_OneUse(m_FMul(m_Value(Left), m_Value(Right)))) &&
        isContractible(*I.getOperand(Side))) {
      Addend = I.getOperand(1 - Side);
      if (I.getOpcode() == Instruction::FSub) {
        Value *&Negated = Side == 0 ? Addend : Left;
        Negated = Builder.CreateFNeg(Negated);
      }
      return Builder.CreateFMA(Left, Right, Addend);
    }
  I.setHasAllowContract(false);
  return nullptr;
}

void kfe::settleContraction(ArrayRef<BasicBlock *> Blocks) {
  SetVector<BasicBlock *> All(from_range, Blocks);
  SmallPtrSet<Function *, 16> Reached;
  SmallVector<WeakTrackingVH> Replaced;
  for (size_t Next = 0; Next < All.size(); ++Next) {
    const bool Fuses = fusesMultiplyAdds(*All[Next]->getParent());
    for (Instruction &I : *All[Next]) {
      for (Value *Operand : I.operands())
        if (auto *Used = dyn_cast<Function>(Operand);
            Used && Reached.insert(Used).second)
          All.insert_range(make_pointer_range(*Used));
      // Devices have no other types, and -ffast-math asks for no certainty.
      if (!isa<FPMathOperator>(I) || I.hasAllowReassoc() ||
          !(I.getType()->isFloatTy() || I.getType()->isDoubleTy()))
        continue;
      if (Value *Settled = settle(I, Fuses)) {
        I.replaceAllUsesWith(Settled);
        if (isa<Instruction>(Settled))
          Settled->takeName(&I);
        Replaced.emplace_back(&I);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(Replaced);
}

void kfe::forbidContraction(Function &Copy) {
  for (Instruction &I : instructions(Copy))
    if (isContractible(I))
      I.setHasAllowContract(false);
}

static bool isSettledFusion(Instruction &I) {
  return match(&I, m_Intrinsic<Intrinsic::fma>()) && isContractible(I) &&
         !I.hasAllowReassoc();
}

static void reopen(ArrayRef<BasicBlock *> Blocks) {
  for (BasicBlock *Block : Blocks)
    for (Instruction &I : make_filter_range(*Block, isSettledFusion))
      cast<CallInst>(I).setCalledFunction(Intrinsic::getOrInsertDeclaration(
          I.getModule(), Intrinsic::fmuladd, I.getType()));
}

void kfe::reopenContraction(Function &Copy) {
  reopen(to_vector(make_pointer_range(Copy)));
}

PreservedAnalyses ReopenReductionsPass::run(Function &F,
                                            FunctionAnalysisManager &FAM) {
  if (none_of(instructions(F), isSettledFusion))
    return PreservedAnalyses::all();
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (getBooleanLoopAttribute(L, "llvm.loop.vectorize.enable") &&
        any_of(L->getHeader()->phis(),
               [](PHINode &Phi) { return Phi.getType()->isFloatingPointTy(); }))
      reopen(L->getBlocks());
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}
