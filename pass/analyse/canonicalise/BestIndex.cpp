// The loop compares key(next) with key(best), and may assign best = next. If
// the key depends on nothing else that changes, key(best) is always the key of
// the last winner, or that of the starting position, which the host can read.

#include "pass/analyse/canonicalise/BestIndex.h"
#include "pass/analyse/loop/Markers.h"
#include "pass/analyse/loop/Names.h"
#include "pass/analyse/reductions/Chain.h"
#include "pass/support/Conditions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;

namespace {
class KeyMatcher {
public:
  KeyMatcher(const Loop &L, PHINode &Best, Value &Next)
      : L(L), Best(Best), Next(Next) {}

  /// Whether \p OfNext is computed as \p OfBest is, from the other position.
  bool matches(Value *OfBest, Value *OfNext, unsigned Depth = 0) const;
  /// Computes \p OfBest before the loop, for the starting position.
  Value *atStart(Value *OfBest) const;

private:
  bool isUnwritten(const LoadInst &Load) const;

  const Loop &L;
  PHINode &Best;
  Value &Next;
};
} // namespace

bool KeyMatcher::isUnwritten(const LoadInst &Load) const {
  const Value *Array = getUnderlyingObject(Load.getPointerOperand(), 0);
  return Load.isSimple() && none_of(instructionsIn(L), [&](Instruction *I) {
           return writesMemory(*I) &&
                  getUnderlyingObject(addressOf(*I), 0) == Array;
         });
}

bool KeyMatcher::matches(Value *OfBest, Value *OfNext, unsigned Depth) const {
  constexpr unsigned MaxDepth = 10;
  if (OfBest == &Best)
    return OfNext == &Next;
  if (L.isLoopInvariant(OfBest))
    return OfNext == OfBest && !isa<AllocaInst>(OfBest);
  auto *Step = cast<Instruction>(OfBest);
  auto *Other = dyn_cast<Instruction>(OfNext);
  auto *Load = dyn_cast<LoadInst>(Step);
  if (!Other || Depth == MaxDepth || Step->getType() != Other->getType() ||
      !(Load ? isUnwritten(*Load) : isSafeToSpeculativelyExecute(Step)))
    return false;
  // LLVM knows that a counter is not negative, and extends it with zeros.
  bool BothExtend =
      match(Step, m_SExtLike(m_Value())) && match(Other, m_SExtLike(m_Value()));
  if (!BothExtend &&
      !Step->isSameOperationAs(Other, Instruction::CompareIgnoringAlignment))
    return false;
  auto Agree = [&](unsigned Mine, unsigned Theirs) {
    return matches(Step->getOperand(Mine), Other->getOperand(Theirs),
                   Depth + 1);
  };
  return all_of(seq(Step->getNumOperands()),
                [&](unsigned N) { return Agree(N, N); }) ||
         (isa<BinaryOperator>(Step) && Step->isCommutative() && Agree(0, 1) &&
          Agree(1, 0));
}

Value *KeyMatcher::atStart(Value *OfBest) const {
  if (OfBest == &Best)
    return Best.getIncomingValueForBlock(L.getLoopPreheader());
  if (L.isLoopInvariant(OfBest))
    return OfBest;
  IRBuilder<> Builder(L.getLoopPreheader()->getTerminator());
  if (auto *Load = dyn_cast<LoadInst>(OfBest))
    return createMarker(
        Builder, Marker::Read, Load->getType(),
        {atStart(Load->getPointerOperand()), Builder.getInt32(ReadIsGuarded)},
        displayName(*Load) + ".value");
  Instruction *Step = cast<Instruction>(OfBest)->clone();
  Step->dropPoisonGeneratingAnnotations();
  for (Use &Operand : Step->operands())
    Operand = atStart(Operand);
  return Builder.Insert(Step);
}

/// The one input by which \p Best's phis and selects take a new value.
static Use *onlyAssignment(PHINode &Best, const Loop &L) {
  SmallSetVector<Value *, 4> Choices;
  SmallVector<Use *> Assignments;
  Chain Steps(Best, Best, L);
  Choices.insert(Best.getIncomingValueForBlock(L.getLoopLatch()));
  for (unsigned Next = 0; Next < Choices.size(); ++Next) {
    Value *Choice = Choices[Next];
    if (!isa<PHINode, SelectInst>(Choice) || !Steps.Members.contains(Choice))
      return nullptr;
    for (Use &Input : inputsOf(*Choice))
      if (!Steps.Members.contains(Input))
        Assignments.push_back(&Input);
      else if (Input != &Best)
        Choices.insert(Input);
  }
  return Assignments.size() == 1 ? Assignments[0] : nullptr;
}

bool kfe::carryBestValue(ScratchLoop &Copy) {
  Loop &L = *Copy.loop();
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  for (PHINode &Best : L.getHeader()->phis()) {
    Use *Assignment = onlyAssignment(Best, L);
    if (!Assignment)
      continue;
    KeyMatcher Key(L, Best, **Assignment);
    Conditions Guards = conditionsOfChoice(*Assignment);
    if (auto *Phi = dyn_cast<PHINode>(Assignment->getUser()))
      Guards.append(
          conditionsAt(*Phi->getIncomingBlock(*Assignment), Dominators));
    for (Condition Guard : Guards) {
      auto *Test = dyn_cast<CmpInst>(Guard.Test);
      if (!Test)
        continue;
      for (unsigned Side : {0, 1}) {
        Value *Current = Test->getOperand(Side),
              *Candidate = Test->getOperand(!Side);
        if (Current == &Best || Current == Candidate ||
            !Key.matches(Current, Candidate))
          continue;
        Current->replaceAllUsesWith(followAssignments(
            Best, L, *Key.atStart(Current), *Candidate, Best.getName()));
        RecursivelyDeleteTriviallyDeadInstructions(Current);
        Copy.invalidate();
        return true;
      }
    }
  }
  return false;
}
