// Finds whether host and device give the same bits for a loop. Only then may a
// clock choose between them.

#ifndef KFE_PASS_ANALYSE_EXACTNESS_H
#define KFE_PASS_ANALYSE_EXACTNESS_H

#include "pass/analyse/Nest.h"

namespace kfe {

/// The device must not contract on its own, for the answer to hold.
bool isExact(const ScratchLoop &Copy, const Nest &Loops);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_EXACTNESS_H
