// Memory that a thread uses anew in each of its iterations, such as a work
// array, a `threadprivate` buffer, or a row that it picks by its number.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_THREADSCRATCH_H
#define KFE_PASS_ANALYSE_CANONICALISE_THREADSCRATCH_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Gives each iteration its own copy of one such array, which the last one
/// writes back. Returns whether it found one.
bool privatiseThreadScratch(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_THREADSCRATCH_H
