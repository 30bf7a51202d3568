// The lanes of a reduction's sum are added up in the end, so a term may go to
// any of them.

#include "pass/ir/Iteration.h"
#include "pass/ir/Operations.h"
#include "pass/schedule/vectorise/Transformations.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;
using namespace kfe;
using namespace kfe::schedule;

static bool isAddition(const Value *V) {
  return match(V, m_Add(m_Value(), m_Value()));
}

/// The uses of all that is added to \p State, or none if more is done with it.
static SmallVector<Use *> termsOf(Argument &State) {
  SmallSetVector<Value *, 8> Sums;
  Sums.insert(&State);
  for (size_t Next = 0; Next < Sums.size(); ++Next)
    for (User *By : Sums[Next]->users())
      if (isAddition(By) || isa<PHINode>(By))
        Sums.insert(By);
      else if (!isa<InsertValueInst>(By))
        return {};
  SmallVector<Use *> Terms;
  for (size_t Next = 0; Next < Sums.size(); ++Next)
    if (isAddition(Sums[Next])) {
      auto *Sum = cast<Instruction>(Sums[Next]);
      // One lane may now get the terms of several.
      Sum->dropPoisonGeneratingAnnotations();
      for (Use &Operand : Sum->operands())
        if (isAddition(Operand) && Operand->hasOneUse())
          Sums.insert(Operand);
        else if (!Sums.contains(Operand))
          Terms.push_back(&Operand);
    }
  return Terms;
}

/// \p V with zeros after its own lanes.
static Value *padded(IRBuilderBase &B, Value *V, unsigned Lanes) {
  const unsigned Own = cast<FixedVectorType>(V->getType())->getNumElements();
  SmallVector<int> Mask(Lanes, Own);
  std::iota(Mask.begin(), Mask.begin() + Own, 0);
  return B.CreateShuffleVector(V, Constant::getNullValue(V->getType()), Mask);
}

static bool sumInGroups(Use &Term) {
  Value *Left = nullptr, *Right = nullptr;
  auto Distance = m_Intrinsic<Intrinsic::abs>(
      m_Sub(m_ZExt(m_Value(Left)), m_ZExt(m_Value(Right))));
  if (!match(Term.get(), m_ZExtOrSExtOrSelf(Distance))) {
    if (!match(Term.get(), m_ZExt(m_Value(Left))))
      return false;
    Right = Constant::getNullValue(Left->getType());
  }
  auto *Bytes = dyn_cast<FixedVectorType>(Left->getType());
  if (!Bytes || Bytes != Right->getType() || !Bytes->isIntOrIntVectorTy(8) ||
      Bytes->getNumElements() < MaxLanes / 2)
    return false;
  IRBuilder<> B(cast<Instruction>(Term.getUser()));
  Value *Sums = createDistanceSums(B, padded(B, Left, MaxLanes),
                                   padded(B, Right, MaxLanes));
  Term = B.CreateZExtOrTrunc(padded(B, Sums, Bytes->getNumElements()),
                             Term->getType());
  return true;
}

static bool sumBytes(Body &Subject, const Step &, const Environment &Env) {
  bool Changed = false;
  for (Argument *State : parametersIn(Role::State, *Subject.F))
    for (Use *Term : termsOf(*State))
      Changed |= sumInGroups(*Term);
  if (Changed)
    Env.Passes.run(*Subject.F, "adce");
  return Changed;
}

const Transformation kfe::schedule::SumBytes{"sum-bytes", sumBytes, Form::Any};
