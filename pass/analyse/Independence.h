// Applies the dependence test to the loops of a scratch copy. libkfe finds the
// dependences that rest on a launch's sizes and addresses.

#ifndef KFE_PASS_ANALYSE_INDEPENDENCE_H
#define KFE_PASS_ANALYSE_INDEPENDENCE_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Refuses if two iterations of \p L plainly touch one element, and one writes.
llvm::Error checkIndependence(ScratchLoop &Copy, llvm::Loop &L);

/// Whether each iteration of the inner loop \p L keeps to its own elements of
/// the arrays that \p L writes.
bool isProvablyIndependent(ScratchLoop &Copy, llvm::Loop &L);

/// Whether a store in the inner loop \p L has a subscript that follows from its
/// counter, yet may be the same in two iterations.
bool mayRepeatSubscript(ScratchLoop &Copy, llvm::Loop &L);

/// Whether a clause makes \p Root the target of a section reduction.
bool isReducedArray(const ScratchLoop &Copy, const llvm::Value *Root);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_INDEPENDENCE_H
