#include "annotations/ValueNames.h"
#include "llvm/IR/Module.h"

using namespace llvm;

/// A function that was made while names were discarded has no symbol table to
/// keep them unique, and only a new function can get one.
static void recreate(Function &Old) {
  Function *New = Function::Create(Old.getFunctionType(), Old.getLinkage(),
                                   Old.getAddressSpace());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->takeName(&Old);
  New->copyAttributesFrom(&Old);
  New->setComdat(Old.getComdat());
  New->copyMetadata(&Old, 0);
  New->splice(New->begin(), &Old);
  for (auto [Before, After] : zip(Old.args(), New->args()))
    Before.replaceAllUsesWith(&After);
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

void kfe::keepValueNames(Module &M) {
  M.getContext().setDiscardValueNames(false);
  for (Function &F : make_early_inc_range(M))
    if (!F.empty() && !F.getValueSymbolTable())
      recreate(F);
}
