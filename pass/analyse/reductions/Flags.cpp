// Short-circuit operators reach IR in many shapes, so no pattern is matched.
// Instead the body is run abstractly twice, with the flag false and with it
// true. If a false flag always stays false, the loop is a conjunction; if a
// true one always stays true, a disjunction.

#include "pass/analyse/reductions/Flags.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
/// The set of what a value may be. Unchanged is the flag's own value, which may
/// be any true one.
using Outcomes = unsigned;
constexpr Outcomes Zero = 1, One = 2, Unchanged = 4, Anything = 8;

class FlagRun {
public:
  FlagRun(const Loop &L, PHINode &Flag, const ForwardSlice &Dependents,
          bool Truth)
      : L(L), Flag(Flag), Dependents(Dependents), Truth(Truth) {}

  /// What the flag may be after an iteration.
  Outcomes run();

private:
  Outcomes valueOf(Value *V) const;
  Outcomes truthOf(Value *V) const;
  Outcomes evaluate(Instruction &I) const;
  Outcomes evaluateLogic(BinaryOperator &Logic) const;
  bool visit(BasicBlock &Block);

  const Loop &L;
  PHINode &Flag;
  const ForwardSlice &Dependents;
  bool Truth;
  DenseMap<Value *, Outcomes> Values;
  DenseSet<std::pair<BasicBlock *, BasicBlock *>> Taken;
  /// Whether the body sees more of the flag than whether it is zero.
  mutable bool SeesValue = false;
};
} // namespace

Outcomes FlagRun::valueOf(Value *V) const {
  if (V == &Flag)
    return Flag.getType()->isIntegerTy(1) ? (Truth ? One : Zero) : Unchanged;
  if (Dependents.reaches(V))
    return Values.lookup(V);
  if (!V->getType()->isIntegerTy())
    return Anything;
  KnownBits Bits = computeKnownBits(V, Flag.getDataLayout());
  if (Bits.countMaxActiveBits() > 1)
    return Anything;
  return (Bits.One[0] ? 0 : Zero) | (Bits.Zero[0] ? 0 : One);
}

Outcomes FlagRun::truthOf(Value *V) const {
  Outcomes Set = valueOf(V);
  if (Set & Anything)
    return Zero | One;
  return (Set & (Zero | One)) | (Set & Unchanged ? (Truth ? One : Zero) : 0);
}

Outcomes FlagRun::evaluateLogic(BinaryOperator &Logic) const {
  Outcomes Left = valueOf(Logic.getOperand(0));
  Outcomes Right = valueOf(Logic.getOperand(1));
  if ((Left | Right) & Anything)
    return Anything;
  // A byte that is used like this is a bool, and so is 0 or 1.
  if ((Left | Right) & Unchanged) {
    SeesValue |= !Flag.getType()->isIntegerTy(8) ||
                 Logic.getOpcode() != Instruction::And ||
                 !match(Logic.getOperand(1), m_One());
    Left = truthOf(Logic.getOperand(0));
    Right = truthOf(Logic.getOperand(1));
  }
  Outcomes Set = 0;
  for (bool A : {false, true})
    for (bool B : {false, true})
      if ((Left & (A ? One : Zero)) && (Right & (B ? One : Zero))) {
        bool Result = Logic.getOpcode() == Instruction::And  ? A && B
                      : Logic.getOpcode() == Instruction::Or ? A || B
                                                             : A != B;
        Set |= Result ? One : Zero;
      }
  return Set;
}

Outcomes FlagRun::evaluate(Instruction &I) const {
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    Outcomes Set = 0;
    for (Use &Input : Phi->incoming_values())
      if (Taken.contains({Phi->getIncomingBlock(Input), Phi->getParent()}))
        Set |= valueOf(Input);
    return Set;
  }
  if (isa<SelectInst>(I)) {
    Outcomes Test = valueOf(I.getOperand(0));
    return (Test & ~Zero ? valueOf(I.getOperand(1)) : 0) |
           (Test & ~One ? valueOf(I.getOperand(2)) : 0);
  }
  if (I.isBitwiseLogicOp())
    return evaluateLogic(cast<BinaryOperator>(I));
  if (match(&I, m_SpecificICmp(CmpInst::ICMP_NE, m_Value(), m_Zero())))
    return truthOf(I.getOperand(0));
  if (match(&I, m_SpecificICmp(CmpInst::ICMP_EQ, m_Value(), m_Zero()))) {
    Outcomes Set = truthOf(I.getOperand(0));
    return (Set & Zero ? One : 0) | (Set & One ? Zero : 0);
  }
  Outcomes Operand = valueOf(I.getOperand(0));
  bool ReadsBool = isa<TruncInst>(I) && I.getType()->isIntegerTy(1) &&
                   Flag.getType()->isIntegerTy(8);
  if (isa<ZExtInst, TruncInst, FreezeInst>(I) && !(Operand & Anything) &&
      (ReadsBool || !(Operand & Unchanged)))
    return truthOf(I.getOperand(0));
  SeesValue = true;
  return Anything;
}

/// Returns whether anything new was learnt.
bool FlagRun::visit(BasicBlock &Block) {
  bool Changed = false;
  for (Instruction &I : Block)
    if (&I != &Flag && Dependents.reaches(&I)) {
      Outcomes Set = evaluate(I) | Values.lookup(&I);
      Changed |= std::exchange(Values[&I], Set) != Set;
    }
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  Outcomes Test = Branch && Branch->isConditional()
                      ? truthOf(Branch->getCondition())
                      : Zero | One;
  for (auto [Index, Next] : enumerate(successors(&Block)))
    if (Test & (Index ? Zero : One))
      Changed |= Taken.insert({&Block, Next}).second;
  return Changed;
}

Outcomes FlagRun::run() {
  ReversePostOrderTraversal Blocks(Flag.getFunction());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BasicBlock *Block : Blocks)
      if (L.contains(Block) &&
          (Block == L.getHeader() ||
           any_of(predecessors(Block), [&](BasicBlock *From) {
             return Taken.contains({From, Block});
           })))
        Changed |= visit(*Block);
  return SeesValue ? Anything
                   : valueOf(Flag.getIncomingValueForBlock(L.getLoopLatch()));
}

std::optional<Recurrence> kfe::findFlag(ScratchLoop &Copy, PHINode &Phi,
                                        const ForwardSlice &Dependents) {
  if (!Phi.getType()->isIntegerTy() ||
      any_of(Dependents.Carried, [&](PHINode *Other) { return Other != &Phi; }))
    return std::nullopt;
  Outcomes IfFalse = FlagRun(*Copy.loop(), Phi, Dependents, false).run();
  Outcomes IfTrue = FlagRun(*Copy.loop(), Phi, Dependents, true).run();
  if ((IfFalse | IfTrue) & Anything)
    return std::nullopt;
  if (!(IfFalse & One))
    return Recurrence{Recurrence::AllTrue, &Phi};
  if (!(IfTrue & Zero))
    return Recurrence{Recurrence::AnyTrue, &Phi};
  return std::nullopt;
}
