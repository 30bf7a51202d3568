// In `m[k] = m[k] > e ? m[k] : e` a NaN replaces the maximum so far, so the
// result depends on the order of the iterations.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_SECTIONEXTREMA_H
#define KFE_PASS_ANALYSE_CANONICALISE_SECTIONEXTREMA_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Has the host run a launch in which such an update of a reduced section meets
/// a NaN.
void checkSectionExtrema(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_SECTIONEXTREMA_H
