// An OpenMP loop that KFE compiles must be right on the host too, where Clang
// and libomp have four faults of their own.

#include "pass/import/openmp/ThreadCode.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;
using namespace kfe::openmp;
using omp::OMPScheduleType;

static void changeSchedule(CallInst &Init, OMPScheduleType Removed,
                           OMPScheduleType Added) {
  if (auto *Old = dyn_cast<ConstantInt>(Init.getOperand(ScheduleOperand))) {
    OMPScheduleType New =
        (OMPScheduleType(Old->getZExtValue()) & ~Removed) | Added;
    Init.setArgOperand(ScheduleOperand,
                       ConstantInt::get(Old->getType(), uint64_t(New)));
  }
}

/// The call that asks for the next chunk of the loop that \p Init starts.
static CallInst *nextChunkAfter(CallInst &Init) {
  SmallPtrSet<BasicBlock *, 4> Seen;
  for (BasicBlock *Block = Init.getParent()->getSingleSuccessor();
       Block && Seen.insert(Block).second; Block = Block->getSingleSuccessor())
    for (Instruction &I : *Block)
      if (entryOf(I) == Entry::DispatchNext)
        return cast<CallInst>(&I);
  return nullptr;
}

/// Clang tells the vectoriser that a dynamic chunk's iterations are
/// independent, which only `simd` promises.
static void keepOrderInChunks(Loop &Chunks) {
  for (Loop *Iterations : Chunks)
    if (MDNode *ID = Iterations->getLoopID();
        ID && !findOptionMDForLoopID(ID, "llvm.loop.vectorize.enable"))
      Iterations->setLoopID(makePostTransformationMetadata(
          ID->getContext(), ID, {"llvm.loop.parallel_accesses"}, {}));
}

void openmp::repairHostRuns(Function &F, FunctionAnalysisManager &FAM) {
  // Under `schedule(simd: static, chunk)` libomp repeats iterations.
  for (CallInst *Init : callsTo(F, Entry::StaticInit))
    if (scheduleOf(*Init) == OMPScheduleType::UnorderedStaticBalancedChunked)
      changeSchedule(*Init, OMPScheduleType::UnorderedStaticBalancedChunked,
                     OMPScheduleType::UnorderedStaticChunked);

  for (CallInst *Init : callsTo(F, Entry::DispatchInit)) {
    CallInst *Next = nextChunkAfter(*Init);
    if (!Next)
      continue;
    // A thread that steals work after the last iteration overwrites its
    // `lastprivate` values.
    if (!askedIfLast(*Next).empty())
      changeSchedule(*Init, OMPScheduleType::ModifierNonmonotonic,
                     OMPScheduleType::ModifierMonotonic);
    if (keepsChunksInOrder(*Init))
      if (Loop *Chunks =
              FAM.getResult<LoopAnalysis>(F).getLoopFor(Next->getParent()))
        keepOrderInChunks(*Chunks);
  }
}

/// Under `distribute parallel for schedule(static, 1)` Clang takes a thread's
/// share for one iteration, and steps by the stride. But libomp gives a team of
/// one the whole range, and a stride that skips it.
void openmp::repairStrides(Function &F) {
  constexpr unsigned LowerOperand = 4;
  for (CallInst *Init : callsTo(F, Entry::StaticInit)) {
    Value *Lower = Init->getArgOperand(LowerOperand),
          *Upper = Init->getArgOperand(LowerOperand + 1),
          *Stride = Init->getArgOperand(LowerOperand + 2);
    auto *Chunk = dyn_cast<ConstantInt>(Init->arg_end()[-1]);
    if (scheduleOf(*Init) != OMPScheduleType::UnorderedStaticChunked ||
        !Chunk || !Chunk->isOne() || any_of(Upper->users(), IsaPred<LoadInst>))
      continue;
    IRBuilder<> Builder(Init->getNextNode());
    auto Load = [&](Value *Variable) {
      return Builder.CreateLoad(Chunk->getType(), Variable);
    };
    Value *First = Load(Lower);
    Value *IsWhole = Builder.CreateICmpULT(First, Load(Upper));
    Builder.CreateStore(Builder.CreateSelect(IsWhole, Chunk, Load(Stride)),
                        Stride);
  }
}
