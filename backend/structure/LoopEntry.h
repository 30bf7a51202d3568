// LLVM moves a loop's test to its end. This finds where it may move back.

#ifndef KFE_BACKEND_STRUCTURE_LOOPENTRY_H
#define KFE_BACKEND_STRUCTURE_LOOPENTRY_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"

namespace kfe {

/// The loops whose latch compares the counter's next value with an invariant,
/// in a test that the counter's first value is known to pass.
llvm::DenseSet<const llvm::Loop *>
findEnteredLoops(llvm::Function &F, llvm::DominatorTree &Dominators,
                 llvm::LoopInfo &Loops);

} // namespace kfe

#endif // KFE_BACKEND_STRUCTURE_LOOPENTRY_H
