// Gives each cycle a single entry, which a C loop needs. Every edge into one of
// a cycle's entries goes to a new header instead, and tells it where it was
// going. The entries' phis move there too. (LLVM 22's FixIrreducible, which
// does much the same, can leave phis that do not match their block's
// predecessors.)

#include "backend/legalise/MakeReducible.h"
#include "backend/LegalIR.h"
#include "backend/legalise/Passes.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/CycleInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace kfe::legalise {

static void addHeader(ArrayRef<BasicBlock *> Entries) {
  Function *F = Entries.front()->getParent();
  auto NewBlock = [&] { return BasicBlock::Create(F->getContext(), "", F); };
  BasicBlock *Header = NewBlock();
  IRBuilder<> B(Header);
  PHINode *Wanted = B.CreatePHI(B.getInt32Ty(), 0, "entry");
  for (auto [Number, Entry] : enumerate(Entries))
    for (BasicBlock *From : to_vector(predecessors(Entry))) {
      BasicBlock *Edge = NewBlock();
      BranchInst::Create(Header, Edge);
      From->getTerminator()->replaceSuccessorWith(Entry, Edge);
      Entry->replacePhiUsesWith(From, Edge);
      Wanted->addIncoming(B.getInt32(Number), Edge);
    }

  for (BasicBlock *Entry : Entries)
    for (PHINode &Phi : make_early_inc_range(Entry->phis())) {
      Phi.moveBefore(*Header, Header->end());
      for (BasicBlock *Edge : Wanted->blocks())
        if (Phi.getBasicBlockIndex(Edge) < 0)
          Phi.addIncoming(PoisonValue::get(Phi.getType()), Edge);
    }

  for (auto [Number, Entry] : enumerate(Entries.drop_back())) {
    BasicBlock *Next = NewBlock();
    B.CreateCondBr(B.CreateICmpEQ(Wanted, B.getInt32(Number)), Entry, Next);
    B.SetInsertPoint(Next);
  }
  B.CreateBr(Entries.back());
}

Error makeCyclesReducible(Function &F) {
  for (bool Changed = true; std::exchange(Changed, false);) {
    CycleInfo Cycles;
    Cycles.compute(F);
    SmallVector<const Cycle *> Work(Cycles.toplevel_cycles());
    while (!Work.empty()) {
      const Cycle *Next = Work.pop_back_val();
      if (Next->getDepth() > MaxLegalLoopDepth)
        return refuse(Next->getHeader()->back(),
                      formatv("loops nest over {0} deep", MaxLegalLoopDepth));
      if (Next->isReducible()) {
        append_range(Work, Next->children());
      } else {
        // This changes the cycles inside it, so they wait for the next round.
        addHeader(Next->getEntries());
        Changed = true;
      }
    }
  }
  return Error::success();
}

Error makeReducible(Module &M) {
  for (Function &F : M)
    if (!F.isDeclaration())
      if (Error Failure = makeCyclesReducible(F))
        return Failure;
  return Error::success();
}

} // namespace kfe::legalise
