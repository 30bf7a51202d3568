#include "pass/schedule/gpu/GroupWork.h"
#include "pass/ir/Iteration.h"
#include "pass/schedule/emit/GroupState.h"
#include "pass/schedule/emit/KernelBuilder.h"
#include "pass/support/Functions.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::schedule;

GroupVariable::GroupVariable(Instruction &Model) : Held(Model.getType()) {
  Type *Stored = Held;
  if (Held->isIntegerTy())
    Stored = IntegerType::get(
        Model.getContext(),
        std::max(8U, llvm::bit_ceil(Held->getIntegerBitWidth())));
  Memory =
      new AllocaInst(Stored, 0, Model.hasName() ? Model.getName() : "common",
                     Model.getFunction()->getEntryBlock().begin());
  shareInGroup(*Memory);
}

void GroupVariable::write(IRBuilderBase &B, Value *V) const {
  B.CreateStore(B.CreateZExtOrBitCast(V, Memory->getAllocatedType()), Memory);
}

Value *GroupVariable::read(IRBuilderBase &B) const {
  return B.CreateTruncOrBitCast(
      B.CreateLoad(Memory->getAllocatedType(), Memory), Held);
}

void kfe::schedule::shareLoop(const InnerLoop &Inner,
                              const OutlinedLoop &Outlined, ScalarEvolution &SE,
                              unsigned Capacity, unsigned Parts) {
  Value *AreIndependent = Inner.Footprints.emit(Inner.Count);
  replaceLoop(Inner, SE, [&](Emitter &B, Value *Count, const Values &Start) {
    if (Parts != 1)
      Count = B.multiply(Count, Parts);
    TileCaller Caller(B, *Outlined.Iteration, Start, Outlined.liveIns());
    Value *Item = B.query("local_id", 0), *Size = B.query("local_size", 0);
    B.barrier();
    Value *First = Item, *Step = Size;
    if (!Inner.Footprints.isEmpty()) {
      First = B.CreateSelect(B.CreateOr(AreIndependent, B.CreateIsNull(Item)),
                             Item, Count);
      Step = B.CreateSelect(AreIndependent, Size, B.getInt64(1));
    }
    B.loop(First, Count, Step, "step",
           [&](Value *Index) { Caller.call(Index); });
    Values Total = foldAcrossGroup(B, *Outlined.Iteration, Caller.total(), Item,
                                   Size, Capacity);
    B.barrier();
    return Total;
  });
}

static Value *awaitGroup(Emitter &B) {
  B.barrier();
  return B.CreateIsNull(B.query("local_id", 0));
}

static void runInFirstItem(Instruction &Access) {
  Emitter B(Access.getContext());
  B.SetInsertPoint(&Access);
  Instruction *Then = SplitBlockAndInsertIfThen(awaitGroup(B), &Access, false);
  B.SetInsertPoint(Access.getNextNode());
  B.barrier();
  Access.moveBefore(Then->getIterator());
  if (Access.use_empty())
    return;
  const GroupVariable Result(Access);
  Access.replaceAllUsesWith(Result.read(B));
  B.SetInsertPoint(Then);
  Result.write(B, &Access);
}

static void runInFirstItem(Loop &L) {
  BasicBlock *Before = L.getLoopPreheader(), *Exit = L.getUniqueExitBlock();
  BasicBlock *Start = SplitBlock(Before, Before->getTerminator());
  BasicBlock *After = SplitBlock(Exit, Exit->getFirstNonPHIIt());
  Before->getTerminator()->eraseFromParent();
  Emitter B(Before);
  B.CreateCondBr(awaitGroup(B), Start, After);

  B.SetInsertPoint(After->begin());
  B.barrier();
  IRBuilder<> AtExit(Exit->getTerminator());
  for (PHINode &Leaving : Exit->phis()) {
    const GroupVariable Result(Leaving);
    Leaving.replaceAllUsesWith(Result.read(B));
    Result.write(AtExit, &Leaving);
  }
}

static bool mustRunOnce(const Instruction *I) {
  return addressOf(*I) && I->mayWriteToMemory();
}

SequentialWork::SequentialWork(const LoopInfo &Loops, Function &F,
                               ArrayRef<BasicBlock *> Shared) {
  auto HasParts = [](const Value &V) { return V.getType()->isStructTy(); };
  // The whole function, and then the loops that all work-items go through.
  SmallVector<Loop *> Common{nullptr};
  while (!Common.empty()) {
    Loop *Within = Common.pop_back_val();
    for (Instruction &I : instructions(F))
      if (Loops.getLoopFor(I.getParent()) == Within && mustRunOnce(&I)) {
        Accesses.push_back(&I);
        IsPossible &= !HasParts(I);
      }
    for (Loop *L : Within ? Within->getSubLoops() : Loops.getTopLevelLoops()) {
      if (is_contained(Shared, L->getHeader()))
        continue;
      if (!L->getUniqueExitBlock() || any_of(Shared, [&](BasicBlock *Header) {
            return L->contains(Header);
          })) {
        Common.push_back(L);
      } else if (any_of(instructionsIn(*L), mustRunOnce)) {
        Headers.push_back(L->getHeader());
        IsPossible &= none_of(L->getUniqueExitBlock()->phis(), HasParts);
      }
    }
  }
}

void SequentialWork::leaveToFirstItem(Function &F, Optimiser &Passes) const {
  assert(IsPossible && "a struct cannot pass through local memory");
  for (BasicBlock *Header : Headers) {
    runInFirstItem(*Passes.get<LoopAnalysis>(F).getLoopFor(Header));
    Passes.forget(F);
  }
  for (Instruction *Access : Accesses)
    runInFirstItem(*Access);
}

/// Of barriers with no access between them, one is enough.
static void mergeBarriers(BasicBlock &Block) {
  bool IsInStep = false;
  for (Instruction &I : make_early_inc_range(Block)) {
    const bool IsBarrier = calleeName(I) == "kfe.barrier";
    if (IsBarrier && IsInStep)
      I.eraseFromParent();
    else if (I.mayReadOrWriteMemory())
      IsInStep = IsBarrier;
  }
}

void kfe::schedule::finishSharing(Function &F) {
  // It would let LLVM move accesses across the barriers.
  for (Argument &Array : F.args())
    Array.removeAttr(Attribute::NoAlias);
  inlineAllCalls(F);
  for (BasicBlock &Block : make_early_inc_range(F))
    MergeBlockIntoPredecessor(&Block);
  for_each(F, mergeBarriers);
}
