// Brings the scratch copy of a loop into the one form that analysis reads.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_CANONICALISE_H
#define KFE_PASS_ANALYSE_CANONICALISE_CANONICALISE_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Afterwards the loop makes no calls but to pure functions, its scalars are in
/// registers, its invariants are before it, its control flow is reducible and
/// in simplified form, and the sections' bases are known.
llvm::Error canonicalise(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_CANONICALISE_H
