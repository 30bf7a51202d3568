#include "pass/schedule/transform/NewLevel.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Outline.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/schedule/transform/Transformer.h"
#include "pass/support/Functions.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

std::optional<InnerLoop> kfe::schedule::onlyLoopOf(Function &F,
                                                   Optimiser &Passes) {
  const auto &Loops = Passes.get<LoopAnalysis>(F).getTopLevelLoops();
  if (Loops.size() != 1)
    return std::nullopt;
  return analyseInnerLoop(*Loops[0], Passes.get<ScalarEvolutionAnalysis>(F),
                          Proof::Tested);
}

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

bool kfe::schedule::isWholeIteration(const InnerLoop &Inner, Function &F) {
  for (Instruction &I : instructions(F)) {
    if (Inner.L->contains(&I) || isHint(I) || is_contained(Inner.Scratch, &I))
      continue;
    if (isa<AllocaInst>(I) ||
        (I.mayReadOrWriteMemory() && !readsConstantArray(I)))
      return false;
  }
  return all_of(zip_equal(returnedState(F), parametersIn(Role::State, F)),
                [&](auto Field) {
                  auto [Result, Parameter] = Field;
                  return onlyLoopUpdates(Result, Parameter, Inner);
                });
}

Skew::Skew(const InnerLoop &Inner, ScalarEvolution &SE) {
  Function &F = *Inner.L->getHeader()->getParent();
  const SCEV *Row = SE.getSCEV(indexOf(F, 0));
  auto RowAs = [&](const SCEV *Model) {
    return SE.getTruncateOrNoop(Row, Model->getType());
  };
  const SCEV *Last = SE.getBackedgeTakenCount(Inner.L);
  if (SE.hasOperand(SE.getAddExpr(Last, RowAs(Last)), Row))
    return;
  for (PHINode *Each : Inner.Counters) {
    const auto *Walk = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Each));
    if (!Walk || !Walk->getStepRecurrence(SE)->isOne())
      continue;
    Base = SE.getMinusSCEV(Walk->getStart(), RowAs(Walk));
    if (!SE.hasOperand(Base, Row) &&
        SCEVExpander(SE, "").isSafeToExpand(Base)) {
      Counter = Each;
      return;
    }
  }
}

/// The survey of stage-rows, if it covers all that \p Inner writes irregularly.
/// It finds only the length of a row, and not its place.
static Function *surveyOf(const InnerLoop &Inner, const OutlinedLoop &Outlined,
                          const Environment &Env) {
  if (!normalise(*Outlined.Iteration, Env.Passes))
    return nullptr;
  Transformer Recipes(*Outlined.Iteration, Env);
  std::optional<Candidate> Staged = Recipes.start().then(StageRows(0));
  if (!Staged || !stagesIrregularArrays(Inner, Outlined, Staged->body()))
    return nullptr;
  Function *Survey = Staged->body().Survey;
  cast<StoreInst>(Survey->getArg(Survey->arg_size() - 2)->user_back())
      ->eraseFromParent();
  Env.Passes.run(*Survey, "adce");
  return Survey;
}

static bool isSameForAllIterations(Function &F,
                                   function_ref<bool(LaneShapes &)> IsUniform) {
  return all_of(seq(levelCount(F)), [&](unsigned Level) {
    LaneShapes Shapes(F, Level);
    return IsUniform(Shapes);
  });
}

/// Makes \p Result say that the loop is not parallel, unless \p Survey finds a
/// row for each iteration. Fails if that would take more than one survey.
static bool requireRows(StoreInst &Result, Function &Survey,
                        const OutlinedLoop &Outlined) {
  Function &Counter = *Result.getFunction();
  if (!isSameForAllIterations(Counter, [&](LaneShapes &Shapes) {
        return all_of(parametersIn(Role::Scalar, Survey), [&](Argument *A) {
          return A->use_empty() || Shapes.isUniform(Outlined.liveIns()(*A));
        });
      }))
    return false;
  Emitter B(Counter.getContext());
  B.SetInsertPoint(&Result);
  AllocaInst *Bytes = B.variable(B.getInt64Ty(), "row_bytes");
  TileCaller(B, Survey, {}, Outlined.liveIns())
      .call(B.getInt64(0), {Bytes, Bytes});
  Result.setOperand(0, B.CreateSelect(B.CreateIsNull(B.read(Bytes)),
                                      B.getInt64(KFE_NOT_PARALLEL),
                                      Result.getValueOperand()));
  inlineAllCalls(Counter);
  return true;
}

std::optional<AddedLevel> kfe::schedule::buildCounter(Function &F,
                                                      const Environment &Env) {
  Optimiser &Passes = Env.Passes;
  ValueToValueMapTy Map;
  Function &Counter =
      *cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, Map);
  const InnerLoop Inner = *onlyLoopOf(Counter, Passes);
  std::optional<OutlinedLoop> Outlined;
  Function *Survey = nullptr;
  if (!Inner.Irregular.empty()) {
    Survey = surveyOf(Inner, Outlined.emplace(outline(Inner)), Env);
    if (!Survey)
      return std::nullopt;
  }
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(Counter);
  const bool IsSkewed = Skew(Inner, SE).Counter;
  Value *AreIndependent = Inner.Footprints.emit(Inner.Count);
  StoreInst *Result = nullptr;
  replaceLoop(Inner, SE, [&](Emitter &B, Value *Count, Values Neutral) {
    if (IsSkewed)
      Count = B.add(Count, indexOf(Counter, 0));
    Result = B.CreateStore(
        B.CreateSelect(AreIndependent, Count, B.getInt64(KFE_NOT_PARALLEL)),
        Counter.arg_end() - 1);
    return Neutral;
  });
  // Nothing else is wanted of it.
  for (BasicBlock &Block : Counter)
    if (auto *Return = dyn_cast<ReturnInst>(Block.getTerminator());
        Return && Return->getReturnValue())
      Return->setOperand(0, PoisonValue::get(Counter.getReturnType()));
  const bool IsRagged =
      !isSameForAllIterations(Counter, [&](LaneShapes &Shapes) {
        return Shapes.isUniform(Result) &&
               !Shapes.isMasked(Result->getParent());
      });
  if (IsRagged ? levelCount(F) > 1 || Survey
               : Survey && !requireRows(*Result, *Survey, *Outlined))
    return std::nullopt;
  Passes.run(Counter, "adce");
  if (any_of(instructions(Counter), [&](Instruction &I) {
        const bool IsSurveying =
            Survey && isa<LoadInst>(I) && isa<AllocaInst>(rootOf(addressOf(I)));
        return (I.mayReadFromMemory() && !IsSurveying) ||
               I.getType()->isFloatingPointTy();
      }))
    return std::nullopt;
  return AddedLevel{&Counter, IsRagged};
}
