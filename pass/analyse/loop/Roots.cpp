#include "pass/analyse/loop/Roots.h"
#include "pass/analyse/loop/Names.h"
#include "pass/support/Conditions.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Operator.h"

using namespace llvm;
using namespace kfe;

static Value *loadAsInteger(LoadInst &Load) {
  IRBuilder<> Builder(&Load);
  std::string Name = valueName(displayName(Load));
  Value *Address = Builder.CreateAlignedLoad(
      Builder.getInt64Ty(), Load.getPointerOperand(), Load.getAlign(), Name);
  Value *Pointer = Builder.CreateIntToPtr(Address, Load.getType(), Name);
  Load.replaceAllUsesWith(Pointer);
  Load.eraseFromParent();
  return Pointer;
}

Roots::Roots(const Loop &L) : L(L) {
  for (Instruction *I : instructionsIn(L)) {
    if (!isa<LoadInst, StoreInst>(I) || !accessedType(*I)->isPointerTy())
      continue;
    auto *Variable = dyn_cast<AllocaInst>(rootOf(addressOf(*I)));
    if (auto *Load = dyn_cast<LoadInst>(I))
      LoadedFrom[loadAsInteger(*Load)] = Variable;
    else if (Variable)
      Holders[Variable].push_back(cast<StoreInst>(I));
  }
  // Every candidate is assumed to qualify until it is seen not to.
  for (auto *Next = Holders.begin(); Next != Holders.end();)
    if (holdsOnlyPrivatePointers(Next->first)) {
      ++Next;
    } else {
      Holders.erase(Next);
      Known.clear();
      Next = Holders.begin();
    }
}

bool Roots::holdsOnlyPrivatePointers(Value *Variable) {
  for (StoreInst *Store : Holders.lookup(Variable))
    if (!all_of(of(Store->getValueOperand()),
                IsaPred<AllocaInst, ConstantPointerNull>))
      return false;
  // Nor may a pointer come or go unseen, in a copy of the whole variable.
  return none_of(instructionsIn(L), [&](Instruction *I) {
    Value *Address = addressOf(*I);
    if (!Address || accessedBytes(*I) != sizeof(uint64_t) ||
        !of(Address).contains(Variable))
      return false;
    return rootOf(Address) != Variable ||
           (isa<LoadInst>(I) ? any_of(I->users(), IsaPred<StoreInst>)
                             : isa<LoadInst>(I->getOperand(0)));
  });
}

const RootSet &Roots::of(Value *Pointer) {
  auto [Entry, IsNew] = Known.try_emplace(rootOf(Pointer));
  SmallPtrSet<Value *, 8> Seen;
  SmallVector<Value *> Pending(IsNew, Pointer);
  while (!Pending.empty()) {
    Value *V = rootOf(Pending.pop_back_val());
    if (!Seen.insert(V).second)
      continue;
    if (isMerge(V))
      append_range(Pending, inputsOf(*V));
    else if (isRecalled(V))
      for (StoreInst *Store : Holders.lookup(LoadedFrom.at(V)))
        Pending.push_back(Store->getValueOperand());
    else
      Entry->second.insert(V);
  }
  // Only a variable that was never given a value leads nowhere.
  if (Entry->second.empty())
    Entry->second.insert(PoisonValue::get(Pointer->getType()));
  return Entry->second;
}
