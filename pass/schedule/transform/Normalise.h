// Puts functions in the normal form of analyse/Form.h.

#ifndef KFE_PASS_SCHEDULE_TRANSFORM_NORMALISE_H
#define KFE_PASS_SCHEDULE_TRANSFORM_NORMALISE_H

#include "pass/ir/Optimiser.h"

namespace kfe::schedule {

/// A tuned kernel holds several copies of the body, and a driver must build it.
constexpr unsigned MaxTunedInstructions = 1500;

/// Removes each extension of a truncation that is known to lose nothing.
/// InstCombine would first narrow the arithmetic, and so lose that knowledge.
void undoTruncations(llvm::Function &F);

/// Simplifies \p F and puts it in normal form. Returns false if it cannot.
bool normalise(llvm::Function &F, Optimiser &Passes);

/// The same, after rotating inner loops and hoisting their invariants.
bool hoistAndNormalise(llvm::Function &F, Optimiser &Passes);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_TRANSFORM_NORMALISE_H
