// Chooses the instructions that are written inside the expression that uses
// them, instead of in a statement of their own.

#ifndef KFE_BACKEND_STRUCTURE_NESTING_H
#define KFE_BACKEND_STRUCTURE_NESTING_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Function.h"

namespace kfe {

using NestedSet = llvm::DenseSet<const llvm::Value *>;

/// Each instruction in the result has one user, in its own block.
NestedSet findNested(const llvm::Function &F);

} // namespace kfe

#endif // KFE_BACKEND_STRUCTURE_NESTING_H
