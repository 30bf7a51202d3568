// Atomic updates that only accumulate, such as a histogram's.

#ifndef KFE_PASS_SCHEDULE_ATOMICS_H
#define KFE_PASS_SCHEDULE_ATOMICS_H

#include "pass/ir/Iteration.h"
#include "llvm/IR/Instructions.h"

namespace kfe::schedule {

/// If nothing touches \p Array but atomic updates of one operator and type,
/// whose results are unused, returns the reduction that they make.
std::optional<SectionReduction> accumulationOf(llvm::Argument &Array);

/// Makes each such array of \p F a section reduction. Returns whether there
/// were any. This needs the arrays to be disjoint.
bool privatiseAtomics(llvm::Function &F);

/// Rewrites each load, operation and store on a section reduction as one atomic
/// update, which lanes do one after another.
void fuseSectionUpdates(llvm::Function &F);

/// Turns atomic updates of a work-item's own copies into loads and stores.
void splitSectionUpdates(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ATOMICS_H
