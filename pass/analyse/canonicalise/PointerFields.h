// Private objects that hold pointers beside an array, often into that array.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_POINTERFIELDS_H
#define KFE_PASS_ANALYSE_CANONICALISE_POINTERFIELDS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Moves each such pointer to a variable of its own, which SROA cannot do for
/// an object with a variable index. Returns whether it found any.
bool separatePointerFields(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_POINTERFIELDS_H
