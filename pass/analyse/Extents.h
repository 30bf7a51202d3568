// Works out which bytes each access may touch.

#ifndef KFE_PASS_ANALYSE_EXTENTS_H
#define KFE_PASS_ANALYSE_EXTENTS_H

#include "pass/analyse/ParallelLoop.h"
#include "pass/analyse/ranges/Intervals.h"

namespace kfe {

/// Fills in the accesses' bounds, axes and launch flags. An access that no
/// formula bounds is left to the inspector.
void findExtents(ParallelLoop &Parallel, IntervalBuilder &Math);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_EXTENTS_H
