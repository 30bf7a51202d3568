// Undoes C's integer promotions where they hide a minimum or maximum.

#ifndef KFE_PASS_ANALYSE_PROMOTIONS_H
#define KFE_PASS_ANALYSE_PROMOTIONS_H

#include "llvm/IR/Function.h"

namespace kfe {

/// Compares a narrow variable in its own type, where the other value fits that
/// too. Returns whether there was such a comparison.
bool narrowComparisons(llvm::Function &F);

/// Likewise for a minimum or maximum whose result is narrowed again.
void narrowExtrema(llvm::Function &F);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PROMOTIONS_H
