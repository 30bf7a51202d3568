// What is known to hold at a point of a loop.

#ifndef KFE_PASS_ANALYSE_CONDITIONS_H
#define KFE_PASS_ANALYSE_CONDITIONS_H

#include "llvm/IR/Dominators.h"

namespace kfe {

/// An i1 and its value. Conjunctions and negations have been taken apart.
struct Condition {
  llvm::Value *Test;
  bool Holds;
};
using Conditions = llvm::SmallVector<Condition>;

/// The conditions of the branches that must be taken to reach \p Block,
/// outermost first.
Conditions conditionsAt(const llvm::BasicBlock &Block,
                        const llvm::DominatorTree &Dominators);

/// What else holds when this edge is taken.
Conditions conditionsOfEdge(const llvm::BasicBlock &From,
                            const llvm::BasicBlock &To);

/// What else holds when a phi or select takes this input.
Conditions conditionsOfChoice(const llvm::Use &Input);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CONDITIONS_H
