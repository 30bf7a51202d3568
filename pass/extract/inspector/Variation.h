// How an inspector's records vary from one iteration of a loop to the next. A
// ForwardSlice would not do: there a loop's own exit test controls its whole
// body, so nothing would ever repeat.

#ifndef KFE_PASS_EXTRACT_INSPECTOR_VARIATION_H
#define KFE_PASS_EXTRACT_INSPECTOR_VARIATION_H

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// Whether \p I is a call to kfe_span.
bool isSpan(const llvm::Instruction &I);
/// Whether \p I is a span or updates a bound, as only volatile stores do.
bool isRecord(const llvm::Instruction &I);

/// What may differ between the iterations of a loop. Its exits do not count:
/// the first iteration takes none of them if there is a second.
class Variation {
public:
  explicit Variation(const llvm::Loop &L);

  bool changes(llvm::Value *V) const { return Changing.contains(V); }
  /// Whether some iterations may run \p I more often than others.
  bool isControlDependent(const llvm::Instruction &I) const {
    return ControlDependent.contains(I.getParent());
  }
  bool repeats(llvm::Instruction &I) const {
    return !changes(&I) && !isControlDependent(I);
  }

private:
  void markControlDependents(llvm::BasicBlock &Branching);

  const llvm::Loop &L;
  llvm::SmallSetVector<llvm::Value *, 32> Changing;
  llvm::SmallPtrSet<llvm::BasicBlock *, 16> ControlDependent;
};

using Variations = llvm::DenseMap<const llvm::Loop *, Variation>;

/// Puts the loops of \p F into simplified form first.
Variations variationsOf(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

/// Adds a flag to the header of \p L.
llvm::Value *isPastFirstIteration(const llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_EXTRACT_INSPECTOR_VARIATION_H
