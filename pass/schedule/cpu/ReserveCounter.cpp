// Cores that take numbers from one counter spend their time on its cache line.
// Instead, a work-item adds up what a block of iterations is going to take,
// reserves that with one atomic update, and then deals the numbers out itself.

#include "pass/schedule/cpu/ReserveCounter.h"
#include "pass/ir/Cloning.h"
#include "pass/schedule/cpu/Transformations.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

/// The second run of a block finds its input in the cache.
constexpr uint64_t BlockIterations = 8192;
/// Computing more than this twice costs more than the atomic update.
constexpr unsigned MaxDemandInstructions = 60;

/// The update of \p Array, if that is its only access, and is captured.
static AtomicRMWInst *capturedUpdateOf(Argument &Array) {
  auto *Update = Array.hasOneUse() && Array.hasNoAliasAttr()
                     ? dyn_cast<AtomicRMWInst>(Array.user_back())
                     : nullptr;
  // An iteration that takes nothing, or gives some back, still sees a number
  // that the counter must have had.
  const auto *Step =
      Update ? dyn_cast<ConstantInt>(Update->getValOperand()) : nullptr;
  return Step && Step->getValue().isStrictlyPositive() &&
                 Update->getOperation() == AtomicRMWInst::Add &&
                 Step->getBitWidth() >= 32 && !Update->use_empty() &&
                 !isSectionReduction(Array)
             ? Update
             : nullptr;
}

/// Whether \p Demand reads only what no iteration changes.
static bool canRunAhead(Function &Demand, Function &Iteration) {
  return all_of(instructions(Demand), [&](Instruction &I) {
    if (!I.mayReadOrWriteMemory())
      return true;
    auto *Array = isa<LoadInst>(I) && !I.isAtomic()
                      ? dyn_cast<Argument>(rootOf(addressOf(I)))
                      : nullptr;
    return Array && Array->hasNoAliasAttr() &&
           all_of(accessesOf(*Iteration.getArg(Array->getArgNo())),
                  IsaPred<LoadInst>);
  });
}

/// A function with the parameters of \p F that returns what an iteration adds
/// by \p Update. Null if that cannot be told cheaply, and ahead of time.
static Function *buildDemand(Function &F, AtomicRMWInst &Update,
                             Optimiser &Passes) {
  Type *Number = Update.getType();
  Function *Demand = declareLike(F, stateType(F.getContext(), Number),
                                 F.getFunctionType()->params());
  ValueToValueMapTy Map;
  for (auto [From, To] : zip_equal(F.args(), Demand->args()))
    Map[&From] = &To;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionBodyInto(*Demand, F, Map, RF_None, Returns);

  IRBuilder<> B(&Demand->getEntryBlock().front());
  Value *Sum = B.CreateAlloca(Number, nullptr, "demand");
  B.CreateStore(Constant::getNullValue(Number), Sum);
  auto *Copy = cast<AtomicRMWInst>(Map[&Update]);
  // What only the iteration itself can know becomes a load, which then shows.
  for (Instruction &I : make_early_inc_range(instructions(*Demand))) {
    if (!I.mayWriteToMemory() || addressOf(I) == Sum)
      continue;
    B.SetInsertPoint(&I);
    if (&I == Copy)
      B.CreateStore(
          B.CreateAdd(B.CreateLoad(Number, Sum), Copy->getValOperand()), Sum);
    if (!I.use_empty())
      I.replaceAllUsesWith(B.CreateLoad(I.getType(), addressOf(I)));
    I.eraseFromParent();
  }
  BasicBlock *Exit = Returns.front()->getParent();
  Returns.front()->eraseFromParent();
  B.SetInsertPoint(Exit);
  returnState(B, {B.CreateLoad(Number, Sum)});
  Passes.run(*Demand, "adce");
  const bool ReadsPrivates = any_of(instructions(*Demand), [&](Instruction &I) {
    return isa<AllocaInst>(I) && &I != Sum;
  });
  Passes.run(*Demand, "mem2reg,adce,simplifycfg,instsimplify");
  const bool ReadsState =
      any_of(parametersIn(Role::State, *Demand),
             [](Argument *Field) { return !Field->use_empty(); });
  return !ReadsPrivates && !ReadsState && canRunAhead(*Demand, F) &&
                 Demand->getInstructionCount() <= MaxDemandInstructions &&
                 Passes.get<LoopAnalysis>(*Demand).empty()
             ? Demand
             : nullptr;
}

static bool reserveCounter(Body &Subject, const Step &,
                           const Environment &Env) {
  Function &F = *Subject.F;
  for (Argument *Array : parametersIn(Role::Array, F))
    if (AtomicRMWInst *Update = capturedUpdateOf(*Array))
      if ((Subject.Demand = buildDemand(F, *Update, Env.Passes))) {
        Subject.Counter = Array->getArgNo();
        return lowerAtomicRMWInst(Update);
      }
  return false;
}

const Transformation kfe::schedule::ReserveCounter{
    "reserve-counter", reserveCounter, Form::Normal};

void kfe::schedule::runReserved(KernelBuilder &B, const Body &Reserved,
                                Values Indices, Value *Begin, Value *End,
                                function_ref<void(Value *, Value *)> Run) {
  Argument &Counter = *B.iteration().getArg(Reserved.Counter);
  Type *Number = Reserved.Demand->getReturnType()->getStructElementType(0);
  Value *Own = B.scratch(sizeof(uint64_t), "reserved");
  B.redirect(Counter, Own);
  TileCaller Caller(B, *Reserved.F);
  AllocaInst *Total = B.variable(Number, "demand");
  B.loop(Begin, End, BlockIterations, "block", [&](Value *First) {
    Value *Limit = B.min(B.add(First, BlockIterations), End);
    B.CreateStore(Constant::getNullValue(Number), Total);
    B.loop(First, Limit, 1, "ahead", [&](Value *Index) {
      Indices.back() = Index;
      Value *Taken = Caller.evaluate(*Reserved.Demand, Indices, {});
      B.CreateStore(B.CreateAdd(B.read(Total), B.CreateExtractValue(Taken, 0)),
                    Total);
    });
    // A counter that no iteration updates need not be there.
    B.ifThen(B.CreateIsNotNull(B.read(Total)), [&] {
      B.CreateStore(B.CreateAtomicRMW(AtomicRMWInst::Add, B.array(Counter),
                                      B.read(Total), {},
                                      AtomicOrdering::Monotonic),
                    Own);
    });
    Run(First, Limit);
  });
}
