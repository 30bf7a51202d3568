// Which pointers a loop's addresses may derive from.

#ifndef KFE_PASS_ANALYSE_LOOP_ROOTS_H
#define KFE_PASS_ANALYSE_LOOP_ROOTS_H

#include "pass/support/MemoryAccesses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include <map>

namespace kfe {

using RootSet = llvm::SmallSetVector<llvm::Value *, 2>;

/// Follows a pointer back through getelementptrs, phis and selects, and through
/// a private variable that holds only pointers to other private variables.
class Roots {
public:
  /// Makes each load of a pointer in \p L a load of an integer and a cast.
  explicit Roots(const llvm::Loop &L);

  const RootSet &of(llvm::Value *Pointer);

  bool isMerge(llvm::Value *V) const {
    return llvm::isa<llvm::PHINode, llvm::SelectInst>(V) &&
           !L.isLoopInvariant(V);
  }
  /// Whether \p Address is in a variable that holds only private pointers.
  bool isHolder(llvm::Value *Address) const {
    return Holders.contains(rootOf(Address));
  }
  /// Whether \p V is a pointer that was loaded from one.
  bool isRecalled(llvm::Value *V) const {
    return Holders.contains(LoadedFrom.lookup(V));
  }

private:
  bool holdsOnlyPrivatePointers(llvm::Value *Variable);

  const llvm::Loop &L;
  /// The stores of pointers into each holder.
  llvm::MapVector<llvm::Value *, llvm::SmallVector<llvm::StoreInst *>> Holders;
  llvm::DenseMap<llvm::Value *, llvm::Value *> LoadedFrom;
  std::map<llvm::Value *, RootSet> Known;
};

} // namespace kfe

#endif // KFE_PASS_ANALYSE_LOOP_ROOTS_H
