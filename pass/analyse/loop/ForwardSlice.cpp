#include "pass/analyse/loop/ForwardSlice.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/PostDominators.h"

using namespace llvm;
using namespace kfe;

ForwardSlice::ForwardSlice(const ScratchLoop &Copy, const Loop &L,
                           ArrayRef<Value *> Sources)
    : Copy(Copy), L(L) {
  for (Value *Source : Sources)
    add(Source);
  while (!Pending.empty())
    for (User *U : Pending.pop_back_val()->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I))
        continue;
      if (writesMemory(*I))
        addWrite(*I);
      if (I->isTerminator())
        addBranch(*I->getParent());
      else if (isa<PHINode>(I) && I->getParent() == L.getHeader())
        Carried.insert(cast<PHINode>(I));
      else
        add(I);
    }
}

void ForwardSlice::add(Value *V) {
  if (Values.insert(V).second)
    Pending.push_back(V);
}

void ForwardSlice::addWrite(Instruction &Write) {
  HasEffects = true;
  if (auto *Private = dyn_cast<AllocaInst>(rootOf(addressOf(Write))))
    add(Private);
}

void ForwardSlice::addBranch(BasicBlock &Block) {
  auto [Entry, IsNew] = Branches.try_emplace(&Block);
  if (!IsNew)
    return;
  Region &Decided = Entry->second;
  auto &Dominators = Copy.get<DominatorTreeAnalysis>();
  BasicBlock *Join =
      Copy.get<PostDominatorTreeAnalysis>()[&Block]->getIDom()->getBlock();
  SmallVector<BasicBlock *> Ahead(successors(&Block));
  while (!Ahead.empty()) {
    BasicBlock *Next = Ahead.pop_back_val();
    if (!L.contains(Next) || Next == L.getHeader()) {
      HasEffects |= failureIn(*Next) != nullptr;
      continue;
    }
    // A phi on one side of the branch chooses among values of that side alone.
    if (none_of(successors(&Block), [&](BasicBlock *Side) {
          return Dominators.dominates(BasicBlockEdge(&Block, Side), Next);
        }))
      for (PHINode &Phi : Next->phis())
        add(&Phi);
    if (Next == Join || !Decided.insert(Next).second)
      continue;
    Controlled.insert(Next);
    for (Instruction &I : *Next)
      if (writesMemory(I))
        addWrite(I);
    append_range(Ahead, successors(Next));
  }
}
