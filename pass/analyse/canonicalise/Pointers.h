// Rewrites a loop's pointers as offsets from the pointers that they derive
// from.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_POINTERS_H
#define KFE_PASS_ANALYSE_CANONICALISE_POINTERS_H

#include "pass/analyse/loop/Roots.h"
#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Afterwards each access of the loop goes through one getelementptr of a root:
/// an invariant pointer, an alloca or a Loaded marker. Where a pointer was a
/// value, it is now the host's address, as an integer.
llvm::Error flattenPointers(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_POINTERS_H
