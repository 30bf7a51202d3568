#include "backend/structure/Nesting.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace kfe {

/// The operations in one statement; it keeps lines and brackets in bounds.
static constexpr unsigned MaxOperations = 10;

/// Whether C would be free to fuse a product into the sum that uses it. Those
/// that the IR allows to fuse are llvm.fmuladd by now.
static bool wouldContract(const Use &U) {
  const Value *Product = U.get();
  while (match(Product, m_FNeg(m_Value())) && isa<UnaryOperator>(Product))
    Product = cast<UnaryOperator>(Product)->getOperand(0);
  if (!match(Product, m_FMul(m_Value(), m_Value())))
    return false;
  const auto *Sum = cast<Instruction>(U.getUser());
  return Sum->getOpcode() == Instruction::FAdd ||
         Sum->getOpcode() == Instruction::FSub ||
         (match(Sum, m_Intrinsic<Intrinsic::fmuladd>()) &&
          U.getOperandNo() == 2);
}

/// Whether the operand is written more than once.
static bool isRepeated(const Use &U) {
  if (isa<InsertElementInst>(U.getUser()))
    return U.getOperandNo() == 0 && !isa<InsertElementInst>(U.get());
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(U.getUser());
  return Shuffle && !isa<UndefValue>(Shuffle->getOperand(1));
}

/// Whether C evaluates the operand only on one side of a branch.
static bool isLazy(const Use &U) {
  const auto *Select = dyn_cast<SelectInst>(U.getUser());
  return Select && U.getOperandNo() != 0 &&
         !Select->getCondition()->getType()->isVectorTy();
}

static bool isArithmeticInLanes(const Instruction &I) {
  return I.getType()->isVectorTy() && isa<FPMathOperator>(I) &&
         isa<BinaryOperator, CallInst>(I);
}

namespace {

struct Tree {
  unsigned Operations = 1;
  /// If it reads memory: how many side effects came before it in the block.
  std::optional<unsigned> Epoch = {};
  /// How many operations with lanes came before it in the block, and how many
  /// it has.
  unsigned Start = 0, InLanes = 0;
};

} // namespace

static bool canNest(const Use &U, const Tree &Operand, unsigned Epoch) {
  const auto *I = cast<Instruction>(U.get());
  if (!I->hasOneUse() || I->mayHaveSideEffects() ||
      Operand.Epoch.value_or(Epoch) != Epoch)
    return false;
  // A select must stay a select, and compilers undo only the cheapest branches.
  if (isLazy(U) && (Operand.Operations > 1 || isa<LoadInst, CallInst>(I) ||
                    I->isIntDivRem() || I->getOpcode() == Instruction::FDiv))
    return false;
  return !wouldContract(U) && !isRepeated(U);
}

NestedSet findNested(const Function &F) {
  NestedSet Nested;
  for (const BasicBlock &Block : F) {
    DenseMap<const Value *, Tree> Trees;
    unsigned Epoch = 0, InLanes = 0;
    for (const Instruction &I : Block) {
      if (isa<PHINode, AllocaInst>(I))
        continue;
      Tree Whole{.Start = InLanes, .InLanes = isArithmeticInLanes(I)};
      unsigned InOperands = 0;
      for (const Value *Operand : I.operands())
        InOperands += Operand->hasOneUse() ? Trees.lookup(Operand).InLanes : 0;
      if (I.mayReadFromMemory())
        Whole.Epoch = Epoch;
      for (const Use &U : I.operands()) {
        auto Found = Trees.find(U.get());
        if (Found == Trees.end() || !canNest(U, Found->second, Epoch))
          continue;
        const Tree &Operand = Found->second;
        // Interleaved chains hide each other's latency only in their order.
        if (Operand.InLanes && Operand.Start + InOperands < InLanes)
          continue;
        // A chain of insertions is one literal, however many lanes it has.
        bool IsLiteral = isa<InsertElementInst>(I);
        unsigned Limit = IsLiteral ? 10 * MaxOperations : MaxOperations;
        // Subscripts are free, so that an element is never a pointer variable.
        unsigned Cost = Operand.Operations - isa<GetElementPtrInst>(U.get());
        if (Whole.Operations + Cost > Limit + isa<LoadInst, StoreInst>(I))
          continue;
        Nested.insert(U.get());
        Whole.Operations += Cost;
        Whole.InLanes += Operand.InLanes;
        if (Operand.InLanes)
          Whole.Start = std::min(Whole.Start, Operand.Start);
        if (Operand.Epoch)
          Whole.Epoch = Epoch;
      }
      Trees[&I] = Whole;
      InLanes += isArithmeticInLanes(I);
      Epoch += I.mayHaveSideEffects();
    }
  }
  return Nested;
}

} // namespace kfe
