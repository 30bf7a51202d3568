// `private` clauses on arrays that are part of a larger object.

#ifndef KFE_PASS_ANALYSE_PRIVATEMEMBERS_H
#define KFE_PASS_ANALYSE_PRIVATEMEMBERS_H

#include "pass/analyse/ScratchLoop.h"

namespace kfe {

/// Whether \p Stated, which starts at \p Base and has a fixed size, has an
/// object to itself.
bool isWholeObject(const ScratchSection &Stated, llvm::Value *Base);

/// Gives one such array a variable of its own, and sends the accesses that fall
/// in it there. Returns whether it found one.
bool separatePrivateMember(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PRIVATEMEMBERS_H
