// A particle code tests each candidate's distance, and adds up something costly
// for the few that pass. No processor predicts that test. Here the loop only
// writes each candidate to a queue, and counts it in if the test
// holds. The block runs over the queue when that is full, and after the loops.
//
// This keeps the order of the block's runs. It is right if the loops write no
// memory, and only the block looks at the values that it accumulates.

#include "pass/ir/Emitter.h"
#include "pass/schedule/transform/Transformations.h"
#include "pass/support/Conditions.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

constexpr uint64_t QueueLength = 64;
constexpr unsigned MaxQueuedValues = 8, MinBlockSize = 8;

namespace {

/// A variable that only the guarded block changes.
struct Accumulator {
  Value *Start, *Before, *After;
  SmallSetVector<PHINode *, 8> Phis;
  AllocaInst *Variable = nullptr;
};

class Deferrer {
public:
  Deferrer(BasicBlock &Guarded, Loop &Nest, LoopInfo &Loops)
      : Guarded(Guarded), Test(*Guarded.getSinglePredecessor()),
        Join(*Guarded.getSingleSuccessor()), Nest(Nest), Loops(Loops),
        B(Guarded.getContext()) {}

  bool isLegal();
  void run();

private:
  std::optional<Accumulator> accumulatorOf(PHINode &Merged);
  bool isOneVariable(const Accumulator &Sum);
  Value *slot(AllocaInst *Queue, Value *Index) {
    return B.CreateGEP(Queue->getAllocatedType()->getArrayElementType(), Queue,
                       Index);
  }
  void addStep(Instruction &Work);
  void drain();

  BasicBlock &Guarded, &Test, &Join;
  Loop &Nest;
  LoopInfo &Loops;
  Emitter B;
  SmallVector<Accumulator, 0> Sums;
  /// What is done for each entry of the queue, in order.
  SmallSetVector<Instruction *, 16> Steps;
  MapVector<Value *, AllocaInst *> Queues;
  AllocaInst *Count = nullptr;
};

} // namespace

/// Gathers the phis that carry \p Merged around the nest and out of it.
std::optional<Accumulator> Deferrer::accumulatorOf(PHINode &Merged) {
  Accumulator Sum{nullptr,
                  Merged.getIncomingValueForBlock(&Test),
                  Merged.getIncomingValueForBlock(&Guarded),
                  {}};
  Sum.Phis.insert(&Merged);
  for (size_t Next = 0; Next < Sum.Phis.size(); ++Next) {
    PHINode *Phi = Sum.Phis[Next];
    if (Phi->getParent() == Nest.getHeader())
      Sum.Start = Phi->getIncomingValueForBlock(Nest.getLoopPreheader());
    if (!Nest.contains(Phi))
      continue;
    for (User *U : Phi->users())
      if (auto *Later = dyn_cast<PHINode>(U))
        Sum.Phis.insert(Later);
      else if (cast<Instruction>(U)->getParent() != &Guarded ||
               Phi != Sum.Before)
        return std::nullopt;
  }
  return Sum.Start && isOneVariable(Sum) ? std::optional(Sum) : std::nullopt;
}

/// Whether every phi takes the latest value, and never an earlier one.
bool Deferrer::isOneVariable(const Accumulator &Sum) {
  DenseMap<BasicBlock *, Value *> Latest{{Nest.getLoopPreheader(), Sum.Start},
                                         {&Guarded, Sum.After}};
  for (PHINode *Phi : Sum.Phis)
    if (!Latest.try_emplace(Phi->getParent(), Phi).second)
      return false;
  LoopBlocksRPO Order(&Nest);
  Order.perform(&Loops);
  for (BasicBlock *Block : Order) {
    if (Latest.contains(Block))
      continue;
    auto Arriving = map_range(predecessors(Block), [&](BasicBlock *From) {
      return Latest.lookup(From);
    });
    Value *Common = all_equal(Arriving) ? *Arriving.begin() : nullptr;
    Latest[Block] = Common;
  }
  return Latest[&Test] == Sum.Before && all_of(Sum.Phis, [&](PHINode *Phi) {
           return all_of(Phi->incoming_values(), [&](Use &Incoming) {
             return Latest.lookup(Phi->getIncomingBlock(Incoming)) == Incoming;
           });
         });
}

/// Few candidates pass, so computing their distances again is cheaper than
/// queueing everyone's. Their indices are queued.
void Deferrer::addStep(Instruction &Work) {
  for (Value *Operand : Work.operands()) {
    auto *Input = dyn_cast<Instruction>(Operand);
    if (!Input || !Nest.contains(Input) || Steps.contains(Input) ||
        any_of(Sums, [&](Accumulator &S) { return S.Before == Input; }))
      continue;
    if (isa<PHINode>(Input) || Input->getParent() != &Test ||
        (isa<LoadInst>(Input) && Input->getType()->isIntegerTy()))
      Queues[Input] = nullptr;
    else
      addStep(*Input);
  }
  Steps.insert(&Work);
}

bool Deferrer::isLegal() {
  for (BasicBlock *Block : Nest.blocks())
    if (any_of(*Block, [](Instruction &I) { return I.mayHaveSideEffects(); }))
      return false;
  for (PHINode &Merged : Join.phis()) {
    std::optional<Accumulator> Sum = accumulatorOf(Merged);
    if (!Sum)
      return false;
    Sums.push_back(*Sum);
  }
  for (Instruction &I : drop_end(Guarded))
    addStep(I);
  auto IsNumber = [](Value *V) {
    return V->getType()->isFloatingPointTy() || V->getType()->isIntegerTy();
  };
  return Queues.size() <= MaxQueuedValues &&
         all_of(make_first_range(Queues), IsNumber) &&
         all_of(Sums, [&](Accumulator &Sum) {
           auto *After = dyn_cast<Instruction>(Sum.After);
           return After && After->getParent() == &Guarded;
         });
}

void Deferrer::drain() {
  B.loop(B.getInt64(0), B.read(Count), 1, "queued", [&](Value *Index) {
    DenseMap<Value *, Value *> Copies;
    for (auto [Input, Queue] : Queues)
      Copies[Input] = B.CreateLoad(Input->getType(), slot(Queue, Index));
    for (Accumulator &Sum : Sums)
      Copies[Sum.Before] = B.read(Sum.Variable);
    for (Instruction *Work : Steps) {
      Instruction *Copy = B.Insert(Work->clone(), Work->getName());
      for (Use &Operand : Copy->operands())
        Operand = Copies.lookup_or(Operand, Operand.get());
      Copies[Work] = Copy;
    }
    for (Accumulator &Sum : Sums)
      B.CreateStore(Copies[Sum.After], Sum.Variable);
  });
  B.keepRolled();
  B.CreateStore(B.getInt64(0), Count);
}

void Deferrer::run() {
  BasicBlock *Exit = Nest.getUniqueExitBlock();
  B.SetInsertPoint(Nest.getLoopPreheader()->getTerminator());
  Count = B.variable(B.getInt64Ty(), "queue_length");
  B.CreateStore(B.getInt64(0), Count);
  for (Accumulator &Sum : Sums) {
    Sum.Variable = B.variable(Sum.Start->getType(), "sum");
    B.CreateStore(Sum.Start, Sum.Variable);
  }

  auto *Branch = cast<BranchInst>(Test.getTerminator());
  B.SetInsertPoint(Branch);
  Value *Length = B.read(Count);
  for (auto &[Input, Queue] : Queues) {
    Queue = B.variable(ArrayType::get(Input->getType(), QueueLength), "queue");
    B.CreateStore(Input, slot(Queue, Length));
  }
  Value *Passes = Branch->getCondition();
  if (Branch->getSuccessor(0) != &Guarded)
    Passes = B.CreateNot(Passes);
  Length = B.add(Length, B.CreateZExt(Passes, B.getInt64Ty()));
  B.CreateStore(Length, Count);
  Branch->eraseFromParent();
  B.SetInsertPoint(&Test);
  B.ifThen(B.CreateICmpEQ(Length, B.getInt64(QueueLength)), [&] { drain(); });
  Join.replacePhiUsesWith(&Test, B.GetInsertBlock());
  B.CreateBr(&Join);

  BasicBlock *Rest = Exit->splitBasicBlock(Exit->getFirstNonPHIIt());
  Exit->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Exit);
  drain();
  for (Accumulator &Sum : Sums)
    for (PHINode *Phi : Sum.Phis)
      if (Phi->getParent() == Exit)
        Phi->replaceAllUsesWith(B.read(Sum.Variable));
  B.CreateBr(Rest);
  DeleteDeadBlock(&Guarded);
}

/// Whether \p Block is all that an `if` on floating-point values guards.
static bool isBehindCutOff(BasicBlock &Block) {
  BasicBlock *Test = Block.getSinglePredecessor();
  BasicBlock *Join = Block.getSingleSuccessor();
  return Test && Join && Block.size() > MinBlockSize && Block.phis().empty() &&
         Join->hasNPredecessors(2) && is_contained(successors(Test), Join) &&
         any_of(kfe::termsOf(Test->getTerminator()->getOperand(0)),
                kfe::isCutOff);
}

static bool deferGuardedWork(Body &Subject, const Step &,
                             const Environment &Env) {
  Function &F = *Subject.F;
  LoopInfo &Loops = Env.Passes.get<LoopAnalysis>(F);
  for (BasicBlock &Block : make_filter_range(F, isBehindCutOff)) {
    Loop *Around = Loops.getLoopFor(&Block);
    if (!Around || !Around->isInnermost())
      continue;
    // The further out the queue lasts, the longer its batches.
    for (Loop *Nest : Loops.getLoopsInPreorder()) {
      if (!Nest->contains(Around))
        continue;
      if (Deferrer Change(Block, *Nest, Loops); Change.isLegal()) {
        Change.run();
        Env.Passes.run(F, "adce,sroa,simplifycfg,loop-simplify,lcssa");
        return true;
      }
    }
  }
  return false;
}

const Transformation kfe::schedule::DeferGuardedWork{
    "defer-guarded-work", deferGuardedWork, Form::Normal};
