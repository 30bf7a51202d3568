// A product in i-k-j order updates a whole row for each k, perhaps after a loop
// that scales the row. If every write is in such a column loop, and they all
// give column j the same element, the columns never meet. Running only
// iteration j of each then does all of column j's work in its original order,
// and the element can stay in a register.

#include "kfe/abi.h"
#include "pass/analyse/dependence/Dependence.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/analyse/InnerLoop.h"
#include "pass/schedule/analyse/LaneShapes.h"
#include "pass/schedule/transform/Normalise.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Conditions.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

static bool isSameForAllIterations(Value *V) {
  auto *Parameter = dyn_cast<Argument>(V);
  return isa<Constant>(V) || (Parameter && numberIn(Role::Scalar, *Parameter));
}

static bool isSameTest(const Value *V, const Value *Test) {
  return isa<ICmpInst>(V) &&
         cast<ICmpInst>(V)->isIdenticalTo(cast<ICmpInst>(Test));
}

namespace {

class ColumnLoops {
public:
  ColumnLoops(Function &F, Optimiser &Passes)
      : F(F), Loops(Passes.get<LoopAnalysis>(F)),
        Dominators(Passes.get<DominatorTreeAnalysis>(F)),
        SE(Passes.get<ScalarEvolutionAnalysis>(F)) {}

  bool find() {
    return findLoops() && runEquallyOften() && keepToTheirColumns();
  }
  bool formContraction() const;

  void storeCount(Value *To);
  void runOnly(Value *Index);

private:
  bool findLoops();
  bool runEquallyOften();
  bool keepToTheirColumns();
  const InnerLoop *around(const Instruction &I) const {
    const auto *Found = find_if(
        All, [&](const InnerLoop &Inner) { return Inner.L->contains(&I); });
    return Found == All.end() ? nullptr : Found;
  }

  Function &F;
  LoopInfo &Loops;
  DominatorTree &Dominators;
  ScalarEvolution &SE;
  SmallVector<InnerLoop, 2> All;
  /// What holds if there are any columns. Otherwise the count means nothing.
  Conditions Guards;
};

} // namespace

bool ColumnLoops::findLoops() {
  for (Instruction &I : instructions(F)) {
    if (isa<AllocaInst>(I) || I.isAtomic())
      return false;
    if (!I.mayWriteToMemory() || isHint(I) || around(I))
      continue;
    Loop *L = Loops.getLoopFor(I.getParent());
    std::optional<InnerLoop> Inner =
        L && L->isInnermost() ? analyseInnerLoop(*L, SE) : std::nullopt;
    if (!Inner || !Inner->Reductions.empty())
      return false;
    All.push_back(*Inner);
  }
  return !All.empty();
}

bool ColumnLoops::runEquallyOften() {
  const SCEV *Count = All.front().Count;
  if (SCEVExprContains(Count, [](const SCEV *Part) {
        const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
        return isa<SCEVAddRecExpr>(Part) ||
               (Leaf && !isSameForAllIterations(Leaf->getValue()));
      }))
    return false;
  auto IsInCount = [&](Value *V) {
    return !isa<Constant>(V) && SE.hasOperand(Count, SE.getSCEV(V));
  };
  auto ConditionsOf = [&](const InnerLoop &Inner) {
    return conditionsAt(*Inner.L->getLoopPreheader(), Dominators);
  };
  for (auto [Test, Holds] : ConditionsOf(All.front()))
    if (auto *Compare = dyn_cast<ICmpInst>(Test);
        Compare && all_of(Compare->operands(), isSameForAllIterations) &&
        any_of(Compare->operands(), IsInCount))
      Guards.push_back({Compare, Holds});
  erase_if(Guards, [&](Condition Guard) {
    return any_of(All, [&](const InnerLoop &Inner) {
      return none_of(ConditionsOf(Inner), [&](Condition Own) {
        return isSameTest(Own.Test, Guard.Test) && Own.Holds == Guard.Holds;
      });
    });
  });
  return (isa<SCEVConstant>(Count) || !Guards.empty()) &&
         all_of(All,
                [&](const InnerLoop &Inner) { return Inner.Count == Count; });
}

bool ColumnLoops::keepToTheirColumns() {
  return all_of(parametersIn(Role::Array, F), [&](Argument *Array) {
    SmallVector<Instruction *> Accesses = accessesOf(*Array);
    if (all_of(Accesses, IsaPred<LoadInst>))
      return true;
    SmallVector<Subscript> Subscripts;
    for (Instruction *Access : Accesses) {
      const InnerLoop *Inner = around(*Access);
      if (!Inner)
        return false;
      // Only a row that no outer loop moves can stay in registers.
      const Subscript &Own = Subscripts.emplace_back(*Access, *Inner->L, SE);
      if (!Own.isSimple() ||
          !SE.isLoopInvariant(Own.First, Inner->L->getOutermostLoop()) ||
          Own.Stride != SE.getConstant(Own.Stride->getType(), Own.Bytes) ||
          testDependence(Subscripts.front(), Own, SE).Kind !=
              Dependence::Independent)
        return false;
    }
    return Array->hasNoAliasAttr();
  });
}

/// Otherwise the loops stream along rows as they are, which is better. So is
/// not repeating costly work for each tile of columns.
bool ColumnLoops::formContraction() const {
  for (Instruction &I : instructions(F)) {
    Loop *L = Loops.getLoopFor(I.getParent());
    bool IsCostly =
        I.isIntDivRem() || I.getOpcode() == Instruction::FDiv ||
        (isa<CallInst>(I) && !isHint(I) && !isa<MinMaxIntrinsic>(I));
    if (L && !around(I) && (IsCostly || L->isInnermost()))
      return false;
  }
  LaneShapes Rows(F, levelCount(F) - 1);
  return !Rows.diverges() && any_of(instructions(F), [&](Instruction &I) {
    const InnerLoop *Inner = isa<LoadInst>(I) ? around(I) : nullptr;
    return Inner && !Inner->L->isOutermost() && Rows.isUniform(&I);
  });
}

/// Makes the function do nothing else.
void ColumnLoops::storeCount(Value *To) {
  BasicBlock &Entry = F.getEntryBlock();
  IRBuilder<> B(&Entry.front());
  Value *Count = SCEVExpander(SE, "columns")
                     .expandCodeFor(All.front().Count, nullptr, Entry.begin());
  for (auto [Test, Holds] : Guards) {
    Value *Outcome = B.Insert(cast<Instruction>(Test)->clone());
    Count = B.CreateSelect(B.CreateICmpEQ(Outcome, B.getInt1(Holds)), Count,
                           B.getInt64(0));
  }
  B.CreateStore(Count, To);
  Entry.splitBasicBlock(B.GetInsertPoint());
  Entry.getTerminator()->eraseFromParent();
  IRBuilder<>(&Entry).CreateRetVoid();
}

void ColumnLoops::runOnly(Value *Index) {
  for (const InnerLoop &Inner : All)
    Inner.runOnly(Index);
  // There is a column, so the guards hold.
  for (Instruction &I : instructions(F))
    for (auto [Test, Holds] : Guards)
      if (isSameTest(&I, Test))
        I.replaceAllUsesWith(ConstantInt::getBool(I.getContext(), Holds));
}

static bool promoteColumnLoops(Body &Subject, const Step &,
                               const Environment &Env) {
  Function &F = *Subject.F;
  Optimiser &Passes = Env.Passes;
  if (levelCount(F) == KFE_MAX_LEVELS || !F.getReturnType()->isVoidTy())
    return false;
  if (ColumnLoops Original(F, Passes);
      !Original.find() || !Original.formContraction())
    return false;

  ValueToValueMapTy DeeperMap, CounterMap;
  Function *Deeper = cloneWithLevel(F, DeeperMap);
  Function *Counter =
      cloneWithExtras(F, PointerType::get(F.getContext(), 0), 0, CounterMap);
  ColumnLoops Single(*Deeper, Passes), Counted(*Counter, Passes);
  if (!Single.find() || !Counted.find())
    return false;
  Single.runOnly(Deeper->arg_end() - 1);
  Counted.storeCount(Counter->arg_end() - 1);
  Passes.run(*Counter, "simplifycfg");
  Passes.run(*Deeper, "instsimplify,simplifycfg,early-cse");
  Subject.F = Deeper;
  Subject.AddedLevels.push_back({Counter});
  return hoistAndNormalise(*Deeper, Passes);
}

const Transformation kfe::schedule::PromoteColumnLoops{
    "promote-column-loops", promoteColumnLoops, Form::Normal};
