#include "pass/check/AddressSlice.h"
#include "pass/support/MemoryAccesses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace kfe;

DenseSet<const Value *> kfe::findAddressSlice(Function &F) {
  SmallVector<Value *> Work;
  for (Instruction &I : instructions(F))
    if (Use *Address = addressUse(I))
      Work.push_back(*Address);
    else if (isa<BranchInst>(I) ||
             (I.isIntDivRem() && !isa<Constant>(I.getOperand(1))))
      Work.push_back(&I);

  DenseSet<const Value *> AddressSlice;
  DenseSet<const Value *> SeenArrays;
  while (!Work.empty()) {
    auto *I = dyn_cast<Instruction>(Work.pop_back_val());
    if (!I || !AddressSlice.insert(I).second)
      continue;
    append_range(Work, I->operand_values());
    // What comes out of a private array is whatever went in.
    if (Use *Address = addressUse(*I))
      if (Value *Array = getUnderlyingObject(*Address, /*MaxLookup=*/0);
          isa<AllocaInst>(Array) && SeenArrays.insert(Array).second)
        append_range(Work, accessesOf(*Array));
  }
  return AddressSlice;
}
