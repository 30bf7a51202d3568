// Arrays that iterations only accumulate into, such as a histogram.

#ifndef KFE_PASS_SCHEDULE_ANALYSE_ACCUMULATIONS_H
#define KFE_PASS_SCHEDULE_ANALYSE_ACCUMULATIONS_H

#include "pass/ir/Iteration.h"

namespace kfe::schedule {

/// If nothing touches \p Array but atomic updates of one operator and type,
/// whose results are unused, returns the reduction that they make.
std::optional<SectionReduction> accumulationOf(llvm::Argument &Array);

/// Whether \p F updates a section reduction with a separate load and store.
/// Lanes that did so in lockstep would lose each other's updates.
bool updatesCopiesInSteps(llvm::Function &F);

} // namespace kfe::schedule

#endif // KFE_PASS_SCHEDULE_ANALYSE_ACCUMULATIONS_H
