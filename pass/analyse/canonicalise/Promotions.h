// Undoes C's integer promotions, and LLVM's folds, where they hide a minimum or
// maximum.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_PROMOTIONS_H
#define KFE_PASS_ANALYSE_CANONICALISE_PROMOTIONS_H

#include "llvm/Analysis/LoopInfo.h"

namespace kfe {

/// Compares a narrow variable in its own type, where the other value fits that
/// too. Returns whether there was such a comparison.
bool narrowComparisons(llvm::Function &F);

/// Likewise for a minimum or maximum whose result is narrowed again.
void narrowExtrema(llvm::Function &F);

/// LLVM takes `m = min(m, c)` out of \p L if `c` is invariant. This puts it
/// back where the loop still compares `m`, as it does to find a position.
void restoreExtrema(llvm::Loop &L);

/// <random> counts an engine's bits by logarithms of `long double` constants,
/// which LLVM does not fold. Returns whether there were any.
bool foldLongLogarithms(llvm::Function &F);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_PROMOTIONS_H
