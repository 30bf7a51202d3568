// `private` clauses on arrays that the host may have given a value, or that are
// part of a larger object.

#ifndef KFE_PASS_ANALYSE_CANONICALISE_PRIVATEMEMBERS_H
#define KFE_PASS_ANALYSE_CANONICALISE_PRIVATEMEMBERS_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Whether \p Stated, which starts at \p Base, has an object to itself.
bool isWholeObject(const ScratchSection &Stated, llvm::Value *Base);

/// Starts each iteration's copy of one such array with the original's contents,
/// if it may read them. A part of an object also gets a variable of its own,
/// and the accesses that fall in it go there. Returns whether it found one.
llvm::Expected<bool> separatePrivateArray(ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_CANONICALISE_PRIVATEMEMBERS_H
