// Short inner loops that hide something until they are unrolled.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H
#define KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Unrolls those that read a constant table, so that `a[x + dx[k]]` becomes
/// affine; that read a list with a running result in it; or that compute with
/// `long double`, which may then fold away. Returns whether it found any.
bool unrollTableLoops(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H
