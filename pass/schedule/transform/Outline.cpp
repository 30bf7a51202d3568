#include "pass/schedule/transform/Outline.h"
#include "pass/ir/Iteration.h"
#include "pass/support/Functions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

TileCaller::LiveIns OutlinedLoop::liveIns() const {
  return [this](const Argument &A) -> Value * {
    return Captured[*numberIn(Role::Scalar, A)];
  };
}

static Function *declareHelper(Function &Beside, ArrayRef<Type *> Fields,
                               ArrayRef<Type *> Parameters) {
  Function *Helper = Function::Create(
      FunctionType::get(stateType(Beside.getContext(), Fields), Parameters,
                        false),
      GlobalValue::InternalLinkage, Beside.getName(), Beside.getParent());
  writeInfo(*Helper, {.Name = infoOf(Beside).Name});
  BasicBlock::Create(Beside.getContext(), "entry", Helper);
  return Helper;
}

static void attachCombine(Function &Iteration, const InnerLoop &Inner,
                          ArrayRef<Type *> Fields) {
  Function *Combine = declareHelper(
      Iteration, Fields, to_vector(concat<Type *const>(Fields, Fields)));
  IRBuilder<> B(&Combine->getEntryBlock());
  Values Folded;
  for (auto [Field, Reduction] : enumerate(Inner.Reductions))
    Folded.push_back(Reduction.fold(B, Combine->getArg(Field),
                                    Combine->getArg(Fields.size() + Field)));
  returnState(B, Folded);
  writeInfo(Iteration, {.Name = infoOf(Iteration).Name, .Combine = Combine});
}

static Values capturedBy(const InnerLoop &Inner) {
  const Loop &L = *Inner.L;
  SmallSetVector<Value *, 8> Captured;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Value *Operand : I.operands())
        if (isa<Argument, Instruction>(Operand) && L.isLoopInvariant(Operand) &&
            !is_contained(Inner.Scratch, Operand))
          Captured.insert(Operand);
  return Values(Captured.getArrayRef());
}

/// The index, the reductions' state, and then \p Captured.
static Function *declareBody(const InnerLoop &Inner, const Values &Captured) {
  Function &Outer = *Inner.L->getHeader()->getParent();
  LLVMContext &Context = Outer.getContext();
  SmallVector<Type *> Fields, Parameters{Type::getInt64Ty(Context)};
  for (const InnerReduction &Reduction : Inner.Reductions)
    Fields.push_back(Reduction.Phi->getType());
  append_range(Parameters, Fields);
  append_range(Parameters, map_range(Captured, std::mem_fn(&Value::getType)));
  Function *Body = declareHelper(Outer, Fields, Parameters);
  if (!Fields.empty())
    attachCombine(*Body, Inner, Fields);

  Argument *Next = Body->arg_begin();
  setRole(*Next++, Role::Index, 0);
  for (auto [Field, Reduction] : enumerate(Inner.Reductions)) {
    Next->setName(Reduction.Phi->getName());
    setRole(*Next++, Role::State, Field);
  }
  for (auto [Number, Outside] : enumerate(Captured)) {
    auto *Array = dyn_cast<Argument>(Outside);
    if (Array && isSectionReduction(*Array))
      setSectionReduction(*Next, *sectionReductionOf(*Array));
    if (isa<AllocaInst>(Outside) || (Array && Array->hasNoAliasAttr()))
      Next->addAttr(Attribute::NoAlias);
    setRole(*Next++, Role::Scalar, Number);
  }
  return Body;
}

OutlinedLoop kfe::schedule::outline(const InnerLoop &Inner) {
  const Loop &L = *Inner.L;
  Values Captured = capturedBy(Inner);
  assert(none_of(Captured, IsaPred<GetElementPtrInst>) &&
         "a second pointer into an array would not follow its copy");
  Function *Body = declareBody(Inner, Captured);
  ValueToValueMapTy Map;
  for (auto [Outside, Parameter] :
       zip_equal(Captured, parametersIn(Role::Scalar, *Body)))
    Map[Outside] = Parameter;
  IRBuilder<> B(&Body->getEntryBlock());
  for (AllocaInst *Array : Inner.Scratch)
    Map[Array] = B.Insert(Array->clone(), Array->getName());
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *Block : L.blocks())
    Map[Block] = Blocks.emplace_back(CloneBasicBlock(Block, Map, "", Body));
  remapInstructionsInBlocks(Blocks, Map);
  auto Inside = [&](Value *V) -> Value * {
    return isa<Constant>(V) ? V : &*Map[V];
  };
  auto Replace = [&](PHINode *Phi, Value *With) {
    auto *Copy = cast<PHINode>(Inside(Phi));
    Copy->replaceAllUsesWith(With);
    Copy->eraseFromParent();
  };

  eraseLifetimeMarkers(*Body);
  for (PHINode *Counter : Inner.Counters)
    Replace(Counter, Inner.counterAt(B, Counter, Body->getArg(0), Inside));
  B.CreateBr(Blocks.front());
  Values State;
  for (auto [Field, Reduction] : enumerate(Inner.Reductions)) {
    Value *Before = Body->getArg(1 + Field);
    Replace(Reduction.Phi,
            Reduction.IsOrdered ? Reduction.neutral(Before) : Before);
    State.push_back(Inside(Inner.nextOf(Reduction.Phi)));
  }
  auto *Latch = cast<BasicBlock>(Inside(L.getLoopLatch()));
  Latch->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Latch);
  returnState(B, State);
  return {Body, {Captured.begin(), Captured.end()}};
}

bool kfe::schedule::stagesIrregularArrays(const InnerLoop &Inner,
                                          const OutlinedLoop &Outlined,
                                          const Body &Tile) {
  return all_of(Inner.Irregular, [&](Value *Array) {
    return any_of(Tile.StagedArrays, [&](unsigned Number) {
      return Outlined.liveIns()(*Tile.F->getArg(Number)) == Array;
    });
  });
}

void kfe::schedule::replaceLoop(
    const InnerLoop &Inner, ScalarEvolution &SE,
    function_ref<Values(Emitter &, Value *, Values)> Run) {
  BasicBlock *Preheader = Inner.L->getLoopPreheader();
  BasicBlock *Exit = Inner.L->getExitBlock();
  Value *Count =
      SCEVExpander(SE, "count")
          .expandCodeFor(Inner.Count, nullptr, Preheader->getTerminator());
  Values Starts, Neutral;
  DenseMap<Value *, unsigned> FieldOf;
  for (const InnerReduction &Reduction : Inner.Reductions) {
    FieldOf[Reduction.Phi->getIncomingValueForBlock(Inner.L->getLoopLatch())] =
        Starts.size();
    Value *Start = Starts.emplace_back(Inner.startOf(Reduction.Phi));
    Neutral.push_back(Reduction.IsOrdered ? Start : Reduction.neutral(Start));
  }
  Preheader->getTerminator()->eraseFromParent();
  Emitter B(Preheader);
  Values Totals = Run(B, Count, Neutral);
  for (auto [Reduction, Start, Total] :
       zip_equal(Inner.Reductions, Starts, Totals))
    if (!Reduction.IsOrdered)
      Total = Reduction.fold(B, Start, Total);
  for (PHINode &Leaving : Exit->phis()) {
    Value *Old = Leaving.getIncomingValue(0);
    Leaving.addIncoming(FieldOf.contains(Old) ? Totals[FieldOf[Old]] : Old,
                        B.GetInsertBlock());
  }
  B.CreateBr(Exit);
  removeUnreachableBlocks(B.function());
}
