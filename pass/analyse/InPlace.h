// Finds the inputs that a launch may also pass as the output, as in
// `smooth(u, u)` for `out[i] = base[i] + ...`, without losing a tuned kernel
// or a level.

#ifndef KFE_PASS_ANALYSE_INPLACE_H
#define KFE_PASS_ANALYSE_INPLACE_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/ranges/Intervals.h"

namespace kfe {

/// Sets KFE_ACCESS_MAY_COINCIDE and KFE_ACCESS_IN_PLACE.
void markInPlaceInputs(ParallelLoop &Parallel, IntervalBuilder &Math);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_INPLACE_H
