// Decides which accesses the inspector follows.

#ifndef KFE_PASS_ANALYSE_INSPECTABLE_H
#define KFE_PASS_ANALYSE_INSPECTABLE_H

#include "pass/analyse/ParallelLoop.h"

namespace kfe {

/// Flags as INSPECTED each access that has no exact extent, and whose addresses
/// the host can compute before the launch. Refuses if one has no extent at all.
llvm::Error chooseInspectedAccesses(ParallelLoop &Parallel);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_INSPECTABLE_H
