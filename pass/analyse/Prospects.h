// Judges a tentative loop: whether a launch can hope to prove it parallel.

#ifndef KFE_PASS_ANALYSE_PROSPECTS_H
#define KFE_PASS_ANALYSE_PROSPECTS_H

#include "pass/analyse/Nest.h"

namespace kfe {

/// The stores that are likely to meet another iteration's accesses.
llvm::SmallVector<llvm::Instruction *> findDependentStores(ScratchLoop &Copy,
                                                           const Nest &Loops);

/// Refuses if a launch is unlikely to prove the iterations independent. For an
/// automatic loop, it adds the inner loops that may become levels to \p Loops,
/// and notes a proof that a launch would miss.
llvm::Error checkProspects(ScratchLoop &Copy, Nest &Loops);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PROSPECTS_H
