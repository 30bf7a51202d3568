// Iterations are independent, so they may all finish one part of the body
// before any begins the next. A part is an outermost loop that leaves no value,
// or all that touches memory between two of those. Every part repeats the rest.

#include "pass/ir/Cloning.h"
#include "pass/schedule/gpu/Carry.h"
#include "pass/schedule/gpu/Transformations.h"
#include "pass/schedule/transform/Normalise.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

namespace {

/// Numbers the parts in an order that every path through the body keeps.
struct Parts {
  Parts(Function &F, const LoopInfo &Loops);

  bool isLast(unsigned Number) const { return Number + 1 == Count; }

  unsigned Count = 0;
  DenseMap<const Instruction *, unsigned> NumberOf;
  /// What is in a part, but in no loop. That includes the loops' results.
  SmallVector<Instruction *> Statements;
};

} // namespace

static bool canRepeat(Instruction &I) {
  if (auto *Return = dyn_cast<ReturnInst>(&I))
    return !Return->getReturnValue();
  return isHint(I) || !I.mayReadOrWriteMemory() || readsConstantArray(I);
}

Parts::Parts(Function &F, const LoopInfo &Loops) {
  bool IsOpen = false;
  auto Begin = [&](bool StandsAlone) {
    Count += StandsAlone || !IsOpen;
    IsOpen = !StandsAlone;
  };
  auto AddStatement = [&](Instruction &I) {
    NumberOf[&I] = Count - 1;
    Statements.push_back(&I);
  };
  for (BasicBlock *Block : ReversePostOrderTraversal(&F)) {
    const Loop *L = Loops.getLoopFor(Block);
    if (!L) {
      for (Instruction &I : *Block)
        if (!canRepeat(I)) {
          Begin(/*StandsAlone=*/false);
          AddStatement(I);
        }
    } else if (L->isOutermost() && L->getHeader() == Block) {
      auto Results = L->getUniqueExitBlock()->phis();
      Begin(/*StandsAlone=*/Results.empty());
      for (Instruction *I : instructionsIn(*L))
        NumberOf[I] = Count - 1;
      for_each(Results, AddStatement);
    }
  }
}

/// Only the last part's kernel keeps reduction state.
static bool isStateUsedEarlier(Function &F, const Parts &All) {
  SetVector<Value *> Slice(from_range, parametersIn(Role::State, F));
  for (size_t Next = 0; Next < Slice.size(); ++Next)
    for (User *U : Slice[Next]->users()) {
      if (!All.isLast(
              All.NumberOf.lookup_or(cast<Instruction>(U), All.Count - 1)))
        return true;
      Slice.insert(U);
    }
  return false;
}

/// The values and private arrays that may pass from one part to another.
static SmallVector<Instruction *> findCarried(Function &F, const Parts &All) {
  auto NumberOf = [&](Instruction *I) { return All.NumberOf.at(I); };
  SmallVector<Instruction *> Carried;
  for (Instruction &I : F.getEntryBlock())
    if (isa<AllocaInst>(I) && !all_equal(map_range(accessesOf(I), NumberOf)))
      Carried.push_back(&I);
  for (Instruction *I : All.Statements)
    if (!I->use_empty() && !All.isLast(NumberOf(I)))
      Carried.push_back(I);
  return Carried;
}

static void eraseOtherParts(Function &F, const Parts &All, unsigned Own,
                            Optimiser &Passes) {
  // The results of earlier parts have been replaced. Those of later ones cannot
  // matter here, unless something is assumed of them.
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<AssumeInst>(I))
      I.eraseFromParent();
  for (Instruction *I : All.Statements)
    if (All.NumberOf.at(I) != Own && !I->isTerminator()) {
      if (!I->use_empty())
        I->replaceAllUsesWith(Constant::getNullValue(I->getType()));
      I->eraseFromParent();
    }
  auto &Loops = Passes.get<LoopAnalysis>(F);
  for (Loop *L : to_vector(Loops))
    if (All.NumberOf.at(L->getHeader()->getTerminator()) != Own)
      deleteDeadLoop(L, &Passes.get<DominatorTreeAnalysis>(F), nullptr, &Loops);
}

/// Moves the body of \p F to a function that returns nothing.
static Function *withoutState(Function &F, Optimiser &Passes) {
  Function *Stateless = declareLike(F, Type::getVoidTy(F.getContext()),
                                    F.getFunctionType()->params());
  Stateless->splice(Stateless->end(), &F);
  for (auto [Old, New] : zip_equal(F.args(), Stateless->args())) {
    Old.replaceAllUsesWith(&New);
    if (std::optional<unsigned> Slot = numberIn(Role::State, New))
      setRole(New, Role::Scalar, *Slot);
  }
  Passes.forget(F);
  F.eraseFromParent();
  Instruction &Return = *find_if(instructions(Stateless), IsaPred<ReturnInst>);
  IRBuilder<>(&Return).CreateRetVoid();
  Return.eraseFromParent();
  return Stateless;
}

static bool distribute(Body &Subject, const Step &Given,
                       const Environment &Env) {
  Optimiser &Passes = Env.Passes;
  const unsigned Own = Given.get("part");
  const Parts Before(*Subject.F, Passes.get<LoopAnalysis>(*Subject.F));
  if (Before.Count < 2 || Own >= Before.Count ||
      hasSectionReduction(*Subject.F) || isStateUsedEarlier(*Subject.F, Before))
    return false;
  const SmallVector<Instruction *> Crossing = findCarried(*Subject.F, Before);
  if (Given.get("carry") ? !canCarry(*Subject.F, Crossing)
                         : !Crossing.empty() || !Before.Statements.empty())
    return false;

  Subject.F = cloneWithCarriedArrays(*Subject.F, Crossing);
  Function &F = *Subject.F;
  const Parts All(F, Passes.get<LoopAnalysis>(F));
  CarriedMemory Memory(F);
  for (Instruction *I : findCarried(F, All))
    if (auto *Array = dyn_cast<AllocaInst>(I))
      Memory.hold(*Array);
    else if (All.NumberOf.at(I) == Own)
      Memory.send(*I);
    else if (All.NumberOf.at(I) < Own)
      Memory.receive(*I);
  eraseOtherParts(F, All, Own, Passes);
  if (!All.isLast(Own))
    Subject.F = withoutState(F, Passes);
  Passes.run(*Subject.F, "adce");
  const bool IsNormal = normalise(*Subject.F, Passes);
  assert(IsNormal && "a variant would lack one part");
  return IsNormal;
}

static constexpr Parameter Parameters[] = {{"part", 0, 0, 1000},
                                           {"carry", 0, 0, 1}};
const Transformation kfe::schedule::Distribute{"distribute", distribute,
                                               Form::Normal, Parameters};
