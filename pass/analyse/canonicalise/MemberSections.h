// `in`, `out`, `inout` and `reduction` clauses on part of a larger object.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_MEMBERSECTIONS_H
#define KFE_PASS_ANALYSE_CANONICALISE_MEMBERSECTIONS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Makes each such part a root of its own, by a Member marker, so that its
/// clause says nothing of its neighbours. This must come before InstCombine,
/// which turns `s->b[k - 1]` into an offset from the end of `s->a`.
void separateMemberSections(ScratchLoop &Copy);

/// Removes the markers that have turned out not to be invariant.
void dropVaryingMembers(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_MEMBERSECTIONS_H
