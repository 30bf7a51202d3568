// The memory that an access touches over a whole host loop.

#ifndef KFE_PASS_TRANSFERS_LOOPRANGES_H
#define KFE_PASS_TRANSFERS_LOOPRANGES_H

#include "pass/transfers/RuntimeCalls.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace kfe::transfers {

/// Lets one check before a loop stand for a check at every access in it.
class LoopRanges {
public:
  /// \p L must have a preheader.
  LoopRanges(const llvm::Loop &L, llvm::ScalarEvolution &SE);

  bool canWiden(const Touch &T) const;

  /// Computes, at the end of the preheader, a range that holds all of \p T's.
  Touch widen(const Touch &T);

private:
  bool isInvariant(const llvm::SCEV *S) const;
  bool canBound(const Touch &T) const;
  llvm::Value *expand(const llvm::SCEV *Invariant);

  const llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::SCEVExpander Expander;
  llvm::DenseMap<const llvm::SCEV *, llvm::Value *> Expanded;
};

} // namespace kfe::transfers

#endif // KFE_PASS_TRANSFERS_LOOPRANGES_H
