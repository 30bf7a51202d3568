#include "pass/analyse/stages/Blocks.h"
#include "kfe/abi.h"
#include "pass/analyse/loop/Markers.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;
using namespace kfe;

bool Blocks::canCut(const CountedNest &Loops) {
  const Loop &L = Loops.outermost();
  const CountedLoop &Counted = Loops.Levels[0];
  return !Counted.testsAtEnd() && Counted.hasOneExit() &&
         Counted.Test->getParent() == L.getHeader() &&
         all_of(*L.getHeader(), [&](Instruction &I) {
           return isa<PHINode>(I) || all_of(I.users(), [&](User *U) {
                    return L.contains(cast<Instruction>(U));
                  });
         });
}

/// Has the loop of \p Test run its body only if \p Holds. Returns the new
/// latch.
static BasicBlock *guardBody(BranchInst &Test, BasicBlock &Latch,
                             Value *Holds) {
  BasicBlock *Header = Test.getParent();
  BasicBlock *Join = Latch.splitBasicBlock(Latch.getTerminator());
  BasicBlock *Body = Test.getSuccessor(0);
  auto *Guard = BasicBlock::Create(Test.getContext(), "inside",
                                   Header->getParent(), Body);
  BranchInst::Create(Body, Join, Holds, Guard);
  Test.setSuccessor(0, Guard);
  Body->replacePhiUsesWith(Header, Guard);
  for (PHINode &Phi : Header->phis()) {
    PHINode *Next = PHINode::Create(Phi.getType(), 2, "", Join->begin());
    Next->addIncoming(Phi.getIncomingValueForBlock(Join), &Latch);
    Next->addIncoming(&Phi, Guard);
    Phi.setIncomingValueForBlock(Join, Next);
  }
  return Join;
}

Blocks::Blocks(ScratchLoop &Copy, const CountedNest &Loops, bool SkipsLast) {
  const Loop &L = Loops.outermost();
  const CountedLoop &Counted = Loops.Levels[0];
  BasicBlock *Preheader = L.getLoopPreheader(), *Header = L.getHeader(),
             *Latch = L.getLoopLatch();
  const bool GoesOnIfTrue = L.contains(Counted.Test->getSuccessor(0));
  BasicBlock *Exit = Counted.Test->getSuccessor(GoesOnIfTrue);
  const auto Phis = to_vector(make_pointer_range(Header->phis()));
  auto NewBlock = [&](StringRef Name) {
    return BasicBlock::Create(Header->getContext(), Name, Copy.F, Header);
  };
  BasicBlock *Outer = NewBlock("blocks"), *Start = NewBlock("block"),
             *End = NewBlock("block.end");

  Launch = Preheader->getTerminator();
  IRBuilder<> Builder(Launch);
  Value *Zero = Builder.getInt64(0), *One = Builder.getInt64(1),
        *Full = Builder.getInt64(Length);
  createMarker(Builder, Marker::Require, Builder.getVoidTy(),
               {Counted.IsFinite, Builder.getInt64(KFE_HOST_UNCOUNTED)});
  Value *Total = Builder.CreateSelect(Counted.IsFinite, Counted.Count, One);
  Count = Builder.CreateUDiv(
      Builder.CreateAdd(Total, Builder.getInt64(Length - 1)), Full);
  if (SkipsLast)
    Count = Builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, Count, One);
  Launch->replaceSuccessorWith(Header, Outer);
  Header->replacePhiUsesWith(Preheader, Start);
  Counted.Test->replaceSuccessorWith(Exit, End);
  Exit->replacePhiUsesWith(Header, Outer);

  Builder.SetInsertPoint(Outer);
  Number = Builder.CreatePHI(Builder.getInt64Ty(), 2, "block");
  Number->addIncoming(Zero, Preheader);
  IRBuilder<> Once(Launch);
  for (PHINode *Phi : Phis) {
    Value *Final = nullptr;
    if (const Induction *Counter = Loops.inductionOf(*Phi))
      Final = inductionAt(Once, {Phi, nullptr, nullptr, Induction::Neither},
                          Counter->Start, Counter->Step, Total);
    else
      Final = OuterPhis[Phi] =
          Builder.CreatePHI(Phi->getType(), 2, Phi->getName());
    Phi->replaceUsesWithIf(Final, [&](Use &U) {
      return !L.contains(cast<Instruction>(U.getUser()));
    });
  }
  for (auto [Inner, Phi] : OuterPhis) {
    Phi->addIncoming(Inner->getIncomingValueForBlock(Start), Preheader);
    Phi->addIncoming(Inner, End);
    Inner->setIncomingValueForBlock(Start, Phi);
  }
  Builder.CreateCondBr(Builder.CreateICmpSLT(Number, Count), Start, Exit);

  Builder.SetInsertPoint(Start);
  Value *First = Builder.CreateNSWMul(Number, Full);
  Before = Builder.CreateBr(Header);

  Builder.SetInsertPoint(End);
  Number->addIncoming(Builder.CreateNSWAdd(Number, One), End);
  After = Builder.CreateBr(Outer);
  After->setMetadata(LLVMContext::MD_loop, L.getLoopID());
  L.setLoopID(nullptr);

  Builder.SetInsertPoint(Header, Header->begin());
  PHINode *Step = Builder.CreatePHI(Builder.getInt64Ty(), 2, "step");
  Builder.SetInsertPoint(Header, Header->getFirstInsertionPt());
  Value *Index = Builder.CreateNSWAdd(First, Step);
  for (PHINode *Phi : Phis)
    if (const Induction *Counter = Loops.inductionOf(*Phi))
      Phi->replaceAllUsesWith(
          inductionAt(Builder, *Counter, Counter->Start, Counter->Step, Index));
  Counted.Test->setCondition(Builder.CreateICmpSLT(Step, Full));
  if (!GoesOnIfTrue)
    Counted.Test->swapSuccessors();
  Step->addIncoming(Zero, Start);
  Step->addIncoming(Step, Latch);
  // Blocks of one length can share a vector.
  if (!SkipsLast)
    Latch =
        guardBody(*Counted.Test, *Latch, Builder.CreateICmpSLT(Index, Total));
  Builder.SetInsertPoint(Latch->getTerminator());
  Step->setIncomingValueForBlock(Latch, Builder.CreateNSWAdd(Step, One));
  Copy.invalidate();
}
