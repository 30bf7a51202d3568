// Moves what is the same in every iteration to the host.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_INVARIANTS_H
#define KFE_PASS_ANALYSE_CANONICALISE_INVARIANTS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Moves invariant computations to the preheader.
void hoistComputations(ScratchLoop &Copy);

/// Does that, and replaces loads of invariant addresses by Read markers.
/// Returns whether it replaced a load.
///
/// No iteration may write what the others read, and the launch checks the
/// addresses, so this needs no alias analysis. Loads from an array that the
/// loop also writes are taken only with \p FromWrittenArrays, which is right
/// only once all other pointers that can be hoisted have been.
bool hoistInvariants(ScratchLoop &Copy, bool FromWrittenArrays);

/// Moves scalars that the loop writes at invariant addresses to fresh allocas,
/// between Read and Write markers, so that they can be seen as reductions or
/// privates. Returns whether there were any.
bool promoteScalars(ScratchLoop &Copy);

/// Whether, within one iteration of \p L, \p To can run after \p From.
bool reachesInIteration(llvm::Instruction &From, llvm::Instruction &To,
                        const llvm::Loop &L);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_INVARIANTS_H
