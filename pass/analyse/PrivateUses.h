// What the code around a loop does with the arrays of its `private` clause.

#ifndef KFE_PASS_ANALYSE_PRIVATEUSES_H
#define KFE_PASS_ANALYSE_PRIVATEUSES_H

#include "pass/analyse/loop/ScratchLoop.h"

namespace kfe {

/// Refuses if the loop can reach one through a local object, such as a lambda,
/// or if its function goes on to read what the iterations left in one.
llvm::Error checkPrivateUses(const ScratchLoop &Copy);

} // namespace kfe

#endif // KFE_PASS_ANALYSE_PRIVATEUSES_H
