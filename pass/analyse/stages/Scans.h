// Runs a loop with running totals as two. The first totals each block of
// iterations, and the second starts each block from the totals before it.

#ifndef KFE_PASS_ANALYSE_STAGES_SCANS_H
#define KFE_PASS_ANALYSE_STAGES_SCANS_H

#include "pass/analyse/stages/Staging.h"

namespace kfe {

/// Makes \p Copy the second of those loops, and Copy.Totals the first. Returns
/// whether it has. \p Count describes a loop of another copy.
bool splitScan(
    ScratchLoop &Copy, const CountedNest &Loops,
    llvm::function_ref<std::optional<CountedNest>(ScratchLoop &)> Count);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_STAGES_SCANS_H
