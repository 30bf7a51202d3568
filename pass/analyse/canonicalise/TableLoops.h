// Short loops over constant tables, such as the directions of a lattice.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H
#define KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Unrolls such inner loops, so that `a[x + dx[k]]` becomes affine and needs
/// neither an inspector nor a gather. Returns whether it found any.
bool unrollTableLoops(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_TABLELOOPS_H
