// The backward slice of a function's addresses: the values that decide what
// memory it touches.

#ifndef KFE_PASS_CHECK_ADDRESSSLICE_H
#define KFE_PASS_CHECK_ADDRESSSLICE_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Function.h"

namespace kfe {

/// The instructions whose results can reach an address, a branch or a division.
/// With wrong values everywhere else, \p F still makes the same accesses.
llvm::DenseSet<const llvm::Value *> findAddressSlice(llvm::Function &F);

} // namespace kfe

#endif // KFE_PASS_CHECK_ADDRESSSLICE_H
