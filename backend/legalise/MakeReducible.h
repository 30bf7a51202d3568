// Loop analysis needs this too, on one function.

#ifndef KFE_BACKEND_LEGALISE_MAKEREDUCIBLE_H
#define KFE_BACKEND_LEGALISE_MAKEREDUCIBLE_H

#include "llvm/Support/Error.h"

namespace llvm {
class Function;
} // namespace llvm

namespace kfe::legalise {

/// Gives each cycle of \p F, which has no switch, a single entry. Fails only if
/// cycles nest too deeply.
llvm::Error makeCyclesReducible(llvm::Function &F);

} // namespace kfe::legalise

#endif // KFE_BACKEND_LEGALISE_MAKEREDUCIBLE_H
