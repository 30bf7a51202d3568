#include "pass/schedule/Levels.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/Cost.h"
#include "pass/schedule/KernelBuilder.h"
#include "pass/schedule/LaneShapes.h"
#include "pass/schedule/Outline.h"
#include "pass/schedule/Prepare.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr double MinPromotedCount = 32;
constexpr uint64_t MaxDemotedCount = 15;

/// Whether \p Field leaves the function as it came, or as the loop left it.
static bool onlyLoopUpdates(Value *Result, Argument *Field,
                            const InnerLoop &Inner) {
  auto *Phi = dyn_cast<PHINode>(Result);
  if (Phi && !Inner.L->contains(Phi))
    return all_of(Phi->incoming_values(), [&](Value *Incoming) {
      return onlyLoopUpdates(Incoming, Field, Inner);
    });
  return Result == Field ||
         any_of(Inner.Reductions, [&](const InnerReduction &Reduction) {
           return Inner.startOf(Reduction.Phi) == Field &&
                  Inner.nextOf(Reduction.Phi) == Result;
         });
}

static bool isWholeIteration(const InnerLoop &Inner, Function &F) {
  for (Instruction &I : instructions(F)) {
    if (Inner.L->contains(&I) || isHint(I))
      continue;
    if (I.mayWriteToMemory() || isa<AllocaInst>(I))
      return false;
    if (auto *Load = dyn_cast<LoadInst>(&I)) {
      auto *Array =
          dyn_cast<Argument>(getUnderlyingObject(Load->getPointerOperand()));
      if (!Array || !Array->hasNoAliasAttr() ||
          !all_of(accessesOf(*Array), IsaPred<LoadInst>))
        return false;
    }
  }
  for (unsigned Level : seq(levelCount(F))) {
    LaneShapes Shapes(F, Level);
    for (BasicBlock &Block : F)
      if (Shapes.diverges(Block) &&
          (!Inner.L->contains(&Block) || Inner.L->isLoopLatch(&Block)))
        return false;
  }
  return all_of(zip_equal(returnedState(F), parametersIn(Role::State, F)),
                [&](auto Field) {
                  auto [Result, Parameter] = Field;
                  return onlyLoopUpdates(Result, Parameter, Inner);
                });
}

/// Analyses the one outermost loop of \p F.
static std::optional<InnerLoop> onlyLoopOf(Function &F, Optimiser &Passes) {
  const auto &Loops = Passes.get<LoopAnalysis>(F).getTopLevelLoops();
  if (Loops.size() != 1)
    return std::nullopt;
  return analyseInnerLoop(*Loops[0], Passes.get<ScalarEvolutionAnalysis>(F));
}

static Function *buildCounter(Function &F, Optimiser &Passes) {
  ValueToValueMapTy Map;
  Function *Counter =
      cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, Map);
  InnerLoop Inner = *onlyLoopOf(*Counter, Passes);
  replaceLoop(Inner, Passes.get<ScalarEvolutionAnalysis>(*Counter),
              [&](Emitter &B, Value *Count, Values Neutral) {
                B.CreateStore(Count, Counter->arg_end() - 1);
                return Neutral;
              });
  Passes.forget(*Counter);
  return Counter;
}

std::optional<DeeperNest> kfe::schedule::promoteInnerLoop(Function &F,
                                                          Optimiser &Passes) {
  unsigned Level = levelCount(F);
  std::optional<InnerLoop> Inner = onlyLoopOf(F, Passes);
  if (Level == KFE_MAX_LEVELS || !Inner ||
      expectedCount(*Inner->L, Passes.get<ScalarEvolutionAnalysis>(F)) <
          MinPromotedCount ||
      !isWholeIteration(*Inner, F))
    return std::nullopt;
  ValueToValueMapTy Map;
  Function *Deeper = cloneWithLevel(F, Map);
  Inner->runOnly(Deeper->arg_end() - 1, [&](Value *V) -> Value * {
    return isa<Constant>(V) ? V : &*Map[V];
  });
  if (!normalise(*Deeper, Passes))
    return std::nullopt;
  return DeeperNest{Deeper, buildCounter(F, Passes)};
}

/// Declares a function with all the parameters of \p F but \p Dropped.
static Function *declareWithout(Function &F, const Argument &Dropped) {
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (Argument &A : F.args())
    if (&A != &Dropped) {
      Types.push_back(A.getType());
      Attributes.push_back(A.getAttributes());
    }
  Function *New = declareLike(F, F.getReturnType(), Types);
  New->setAttributes(AttributeList::get(
      F.getContext(), F.getAttributes().getFnAttrs(), {}, Attributes));
  return New;
}

Function *kfe::schedule::demoteShortLevel(Function &Iteration,
                                          Optimiser &Passes) {
  unsigned Last = levelCount(Iteration) - 1;
  Argument *Index = indexOf(Iteration, Last);
  uint64_t Count = constantCountOf(*Index).value_or(UINT64_MAX);
  if (Last == 0 || Count > MaxDemotedCount)
    return nullptr;
  Function *Outer = declareWithout(Iteration, *Index);
  auto Same = [&](const Argument &A) -> Value * {
    return Outer->getArg(A.getArgNo() - (A.getArgNo() > Index->getArgNo()));
  };
  for (Argument &A : Outer->args())
    A.setName("");
  for (Argument &A : Iteration.args())
    if (&A != Index)
      Same(A)->setName(A.getName());

  Emitter B(BasicBlock::Create(Iteration.getContext(), "entry", Outer));
  TileCaller Caller(B, Iteration,
                    to_vector_of<Value *>(parametersIn(Role::State, *Outer)),
                    Same);
  Values Indices;
  for (unsigned Level : seq(Last + 1))
    Indices.push_back(indexOf(*Outer, Level));
  B.loop(B.getInt64(0), B.getInt64(Count), 1, "inner", [&](Value *Inner) {
    Indices.back() = Inner;
    Caller.call(Indices);
  });
  returnState(B, Caller.total());
  inlineAllCalls(*Outer);
  Passes.run(*Outer, "sroa,instsimplify,simplifycfg");
  return Outer;
}
