#include "pass/check/WorkCounter.h"
#include "pass/ir/Operations.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace kfe;

bool kfe::dataDecidesLoops(Function &F,
                           function_ref<bool(Instruction &)> IsData,
                           Optimiser &Passes) {
  auto &Dominators = Passes.get<DominatorTreeAnalysis>(F);
  auto &PostDominators = Passes.get<PostDominatorTreeAnalysis>(F);
  auto &SE = Passes.get<ScalarEvolutionAnalysis>(F);
  SetVector<Instruction *> Slice;
  for (Loop *L : Passes.get<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!SE.hasLoopInvariantBackedgeTakenCount(L))
      return true;
    SmallVector<BasicBlock *> Deciders;
    L->getExitingBlocks(Deciders);
    for (DomTreeNode *Node = Dominators[L->getHeader()]->getIDom(); Node;
         Node = Node->getIDom())
      if (!PostDominators.dominates(L->getHeader(), Node->getBlock()))
        Deciders.push_back(Node->getBlock());
    for (BasicBlock *Block : Deciders)
      Slice.insert(Block->getTerminator());
  }
  for (size_t Next = 0; Next < Slice.size(); ++Next) {
    if (IsData(*Slice[Next]))
      return true;
    for (Value *Operand : Slice[Next]->operands())
      if (auto *Input = dyn_cast<Instruction>(Operand))
        Slice.insert(Input);
  }
  return false;
}

bool kfe::countWork(Function &F, Value &Budget,
                    function_ref<bool(Instruction &)> IsData,
                    Optimiser &Passes) {
  if (!dataDecidesLoops(F, IsData, Passes))
    return false;
  // As in the estimate, each trip counts all of its loop's own blocks.
  MapVector<BasicBlock *, uint64_t> WorkAt;
  for (BasicBlock &Block : F) {
    const Loop *L = Passes.get<LoopAnalysis>(F).getLoopFor(&Block);
    WorkAt[L ? L->getHeader() : &F.getEntryBlock()] +=
        sum_of(map_range(Block, workOfOne), uint64_t(0));
  }
  Passes.forget(F);
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "spent", &F));
  BasicBlock *Spent = B.CreateRetVoid()->getParent();
  for (auto [Start, Work] : WorkAt) {
    // The entry block must keep its allocas.
    B.SetInsertPoint(Start, Start->getFirstNonPHIOrDbgOrAlloca());
    Value *Left =
        B.CreateSub(B.CreateLoad(B.getInt64Ty(), &Budget), B.getInt64(Work));
    B.CreateStore(Left, &Budget);
    if (!Start->isEntryBlock())
      SplitBlockAndInsertIfThen(B.CreateIsNeg(Left), B.GetInsertPoint(),
                                /*Unreachable=*/false, nullptr, nullptr,
                                nullptr, Spent);
  }
  return true;
}
